#include "importer/steps/frame_builder.hpp"

#include <algorithm>
#include <cstring>

namespace latchtrace::logs {

namespace {

// Small enough that a batch is still in the cache when it is encoded.
constexpr std::size_t steps_in_a_batch = 8192;
constexpr Cycle max_offset_in_frame = 1 << 30;

}  // namespace

FrameBuilder::FrameBuilder(OutputFile& file, const Machine& machine)
    : machine_(machine), writer_(file, machine) {}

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

void FrameBuilder::begin_frame(FrameTiming timing, Cycle end) {
  if (begun_ || !frame_.steps.empty()) write_frame();
  begun_ = true;
  timing_ = timing;
  end_ = end;
}

void FrameBuilder::advance_to(Cycle now, std::optional<Beam> beam) {
  if (!begun_) {
    begin_frame({.origin = now - (beam ? offset_of(*beam) : 0), .length = frame_length()}, now);
  }
  if (now - timing_.origin >= timing_.length) {
    empty_frames_ += (now - timing_.origin) / timing_.length - 1;
    if (empty_frames_ > max_empty_frames) {
      reject("the clock has skipped more than {} frames", max_empty_frames);
    }
  }
  while (now - timing_.origin >= timing_.length) {
    begin_machine_frame(timing_.origin + timing_.length, now);
  }
  if (!beam) return;
  // The beam is back at the top early after a short frame, as in interlace.
  const Cycle origin = now - offset_of(*beam);
  if (origin - timing_.origin > timing_.length / 2) begin_machine_frame(origin, now);
}

[[gnu::noinline]] void FrameBuilder::begin_machine_frame(Cycle origin, Cycle now) {
  timing_.length = origin - timing_.origin;
  end_ = std::min(now, origin + timing_.length);
  write_frame();
  timing_.origin = origin;
  timing_.first_line_long = machine_.lines_alternate && !timing_.first_line_long;
  timing_.length = frame_length();
}

void FrameBuilder::add_step(StepKind kind, Cycle at, Address pc, std::uint32_t code,
                            std::uint32_t stall) {
  const bool full = frame_.steps.size() == (begun_ ? Frame::max_steps : steps_in_a_batch) ||
                    frame_.accesses.size() + Step::max_accesses > Frame::max_accesses;
  if (full && begun_) reject("one frame holds more instructions than any CPU runs in that time");
  if (full) write_frame();
  const std::uint32_t offset = offset_of(at);
  if (!frame_.steps.empty() && offset < frame_.steps.back().offset) reject("the clock goes back");
  append_registers();
  frame_.steps.resize(frame_.steps.size() + 1);
  frame_.steps.back() = {.offset = offset,
                         .pc = pc,
                         .code = code,
                         .stall = stall,
                         .first_access = static_cast<std::uint32_t>(frame_.accesses.size()),
                         .access_count = 0,
                         .kind = kind};
}

void FrameBuilder::add_access(AccessKind kind, Width width, Space space, Address address,
                              std::uint16_t value, Cycle at) {
  if (frame_.steps.empty()) reject("an access comes before any instruction");
  Step& step = frame_.steps.back();
  if (step.access_count == Step::max_accesses) return;
  ++step.access_count;
  const Cycle offset = std::clamp<Cycle>(at - timing_.origin - step.offset, 0, Access::max_offset);
  frame_.accesses.push_back(Access(kind, width, space, address & machine_.cpu.address_mask,
                                   width == Width::Byte ? value & 0xffU : value, offset));
}

void FrameBuilder::finish(const Header& header, const Stop& stop, Cycle end) {
  end_ = std::max(end_, end);
  write_frame();
  writer_.finish(header, stop);
}

void FrameBuilder::append_registers() {
  const std::size_t count = machine_.cpu.register_names.size();
  const std::size_t end = frame_.registers.size();
  // A copy of the whole row is quicker than one of the CPU's part.
  frame_.registers.resize(end + registers_.values.size());
  std::memcpy(frame_.registers.data() + end, registers_.values.data(), sizeof registers_.values);
  frame_.registers.resize(end + count);
}

[[gnu::noinline]] void FrameBuilder::write_frame() {
  append_registers();
  frame_.register_count = machine_.cpu.register_names.size();
  frame_.timing = timing_;
  frame_.end_offset = offset_of(end_);
  writer_.add_frame(frame_, outputs_);
  if (outputs_) outputs_.emplace();
  ++frame_number_;
  frame_.steps.clear();
  frame_.accesses.clear();
  frame_.registers.clear();
  std::apply([](auto&... table) { (table.clear(), ...); }, frame_.tables());
}

}  // namespace latchtrace::logs
