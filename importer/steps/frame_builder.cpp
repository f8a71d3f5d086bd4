#include "importer/steps/frame_builder.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace latchtrace::logs {

namespace {

// Small enough that a batch is still in the cache when it is encoded.
constexpr std::size_t steps_in_a_batch = 8192;
constexpr Cycle max_offset_in_frame = 1 << 30;

}  // namespace

FrameBuilder::FrameBuilder(OutputFile& file, const Machine& machine)
    : machine_(machine),
      writer_(file, machine),
      register_count_(machine.cpu.register_names.size()) {
  open_frame();
}

std::optional<std::uint32_t> FrameBuilder::last_offset() const {
  return step_ == frame_.steps.data() ? std::nullopt : std::optional(step_[-1].offset);
}

Cycle FrameBuilder::offset_of(Beam beam) const {
  const Cycle long_lines =
      machine_.lines_alternate ? (Cycle{beam.line} + (timing_.first_line_long ? 1 : 0)) / 2 : 0;
  return (Cycle{beam.line} * machine_.columns + long_lines + beam.column) *
         machine_.clocks_per_column;
}

std::uint32_t FrameBuilder::frame_length() const { return offset_of(Beam{machine_.lines, 0}); }

std::uint32_t FrameBuilder::offset_of(Cycle at) const {
  const Cycle offset = at - timing_.origin;
  if (offset < 0 || offset > max_offset_in_frame) reject("cycle {} is not in its frame", at);
  return offset;
}

std::uint32_t FrameBuilder::nearest_offset(Cycle at) const {
  return std::clamp<Cycle>(at - timing_.origin, 0, max_offset_in_frame);
}

void FrameBuilder::begin_frame(FrameTiming timing, Cycle end, const RegisterRow& state) {
  if (begun_ || last_offset()) write_frame(state);
  begun_ = true;
  last_room_ = frame_.steps.end();
  timing_ = timing;
  end_ = end;
}

void FrameBuilder::advance_to(Cycle now, const std::optional<Beam>& beam,
                              const RegisterRow& state) {
  if (!begun_ || now - timing_.origin >= timing_.length || beam) find_frame(now, beam, state);
}

[[gnu::noinline]] void FrameBuilder::find_frame(Cycle now, const std::optional<Beam>& beam,
                                                const RegisterRow& state) {
  if (!begun_) {
    begin_frame({.origin = now - (beam ? offset_of(*beam) : 0), .length = frame_length()}, now,
                state);
  }
  if (now - timing_.origin >= timing_.length) {
    empty_frames_ += (now - timing_.origin) / timing_.length - 1;
    if (empty_frames_ > max_empty_frames) {
      reject("the clock has skipped more than {} frames", max_empty_frames);
    }
  }
  while (now - timing_.origin >= timing_.length) {
    begin_machine_frame(timing_.origin + timing_.length, now, state);
  }
  if (!beam) return;
  // The beam is back at the top early after a short frame, as in interlace.
  const Cycle origin = now - offset_of(*beam);
  if (origin - timing_.origin > timing_.length / 2) begin_machine_frame(origin, now, state);
}

void FrameBuilder::begin_machine_frame(Cycle origin, Cycle now, const RegisterRow& state) {
  timing_.length = origin - timing_.origin;
  end_ = std::min(now, origin + timing_.length);
  write_frame(state);
  timing_.origin = origin;
  timing_.first_line_long = machine_.lines_alternate && !timing_.first_line_long;
  timing_.length = frame_length();
}

[[gnu::noinline]] void FrameBuilder::make_room(const RegisterRow& state) {
  if (begun_) reject("one frame holds more instructions than any CPU runs in that time");
  write_frame(state);
}

void FrameBuilder::add_step(StepKind kind, Cycle at, Address pc, std::uint32_t code,
                            const RegisterRow& state, std::uint32_t stall) {
  if (step_ == last_room_ || accesses_ + Step::max_accesses > Frame::max_accesses) make_room(state);
  const std::uint32_t offset = offset_of(at);
  if (offset < last_offset().value_or(0)) reject("the clock goes back");

  claim_ahead<m68000_register::Count>(step_, frame_.accesses.data() + accesses_, registers_);
  *step_++ = {.offset = offset,
              .pc = pc,
              .code = code,
              .stall = stall,
              .first_access = static_cast<std::uint32_t>(accesses_),
              .access_count = 0,
              .kind = kind};
  append_registers(state);
}

void FrameBuilder::add_access(AccessKind kind, Width width, Space space, Address address,
                              std::uint16_t value, Cycle at) {
  if (!last_offset()) reject("an access comes before any instruction");
  Step& step = step_[-1];
  if (step.access_count == Step::max_accesses) return;
  ++step.access_count;
  const Cycle offset = std::clamp<Cycle>(at - timing_.origin - step.offset, 0, Access::max_offset);
  frame_.accesses[accesses_++] = Access(kind, width, space, address & machine_.cpu.address_mask,
                                        width == Width::Byte ? value & 0xffU : value, offset);
}

void FrameBuilder::finish(const Header& header, const Stop& stop, Cycle end,
                          const RegisterRow& state) {
  end_ = std::max(end_, end);
  write_frame(state);
  writer_.finish(header, stop);
}

void FrameBuilder::open_frame() {
  frame_.steps.clear();  // so that growing copies nothing
  frame_.accesses.clear();
  frame_.registers.clear();
  frame_.steps.resize(Frame::max_steps);
  frame_.accesses.resize(Frame::max_accesses);
  frame_.registers.resize(Frame::max_steps * register_count_ + m68000_register::Count);
  std::apply([](auto&... table) { (table.clear(), ...); }, frame_.tables());
  step_ = frame_.steps.data();
  registers_ = frame_.registers.data();
  accesses_ = 0;
  last_room_ = step_ + (begun_ ? Frame::max_steps : steps_in_a_batch);
}

// A copy of the whole row is quicker than one of the CPU's part.
void FrameBuilder::append_registers(const RegisterRow& state) {
  std::memcpy(std::exchange(registers_, registers_ + register_count_), state.values.data(),
              sizeof state.values);
}

void FrameBuilder::write_frame(const RegisterRow& state) {
  append_registers(state);
  frame_.steps.resize(step_ - frame_.steps.data());
  frame_.accesses.resize(accesses_);
  frame_.registers.resize(registers_ - frame_.registers.data());
  frame_.register_count = register_count_;
  frame_.timing = timing_;
  frame_.end_offset = offset_of(end_);
  writer_.add_frame(frame_, outputs_);
  if (outputs_) outputs_.emplace();
  ++frame_number_;
  open_frame();
}

}  // namespace latchtrace::logs
