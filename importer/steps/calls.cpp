#include "importer/steps/calls.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace latchtrace::logs {

CalledRun::CalledRun(OutputFile& file, const Machine& machine, std::string producer)
    : run_(file, machine),
      header_{.producer = std::move(producer), .settings = {{"chips", "declared"}}} {}

void CalledRun::apply(const Call& call) {
  const auto& words = call.words;
  switch (call.kind) {
    case CallKind::Beam:
      beam_ = {words[0], words[1]};
      return;
    case CallKind::Read:
    case CallKind::Write:
      return run_.access({call.kind == CallKind::Read ? AccessKind::Read : AccessKind::Write,
                          words[0], words[1], words[2], call.cycle});
    case CallKind::Include:
      if (!run_.is_empty()) reject("latchtrace_include() comes after the first instruction");
      included_ |= words[0];
      if ((included_ & extras[0].bit) != 0) run_.frames().keep_pictures();
      return;
    case CallKind::Input:
      return add_input(call);
    default:
      break;
  }
  const Extra* extra = std::ranges::find(extras, call.kind, &Extra::kind);
  if (extra == std::end(extras)) reject("there is no call {}", static_cast<int>(call.kind));
  if ((included_ & extra->bit) == 0)
    reject("latchtrace_include() did not announce {}", extra->name);
  if (call.kind == CallKind::Collision && machine().latch_at(words[0]) == nullptr) {
    reject("${:x} is no collision latch of the {}", words[0], machine().name);
  }
  if (call.kind >= CallKind::CopperWrite && !machine().has_blitter) {
    reject("the {} has no Copper and no Blitter", machine().name);
  }
  constexpr Address custom_chips = 0xdff000;
  if (call.kind == CallKind::CopperWrite && (words[0] & ~0x1feU) != custom_chips) {
    reject("${:x} is not the address of a register, such as $dff180", words[0]);
  }
  if (waiting_.size() == Frame::max_table_rows) reject("one instruction has too many events");
  if (!run_.is_empty()) waiting_.push_back(call);
}

[[gnu::flatten]] void CalledRun::apply(const StepCall& call) {
  Observation& seen = run_.upcoming();
  seen.pc = call.pc;
  seen.cycle.reset();
  if (call.has_cycle) seen.cycle = call.cycle;
  seen.beam.reset();
  if (beam_) std::swap(seen.beam, beam_);
  seen.code = call.code;
  if (call.registers == nullptr) {
    seen.registers = {};
  } else {
    with_cpu(machine().cpu.id, [&](auto cpu) {
      constexpr std::size_t count = layout_of(cpu).status + 1;
      std::memcpy(seen.registers.values.data(), call.registers, count * sizeof *call.registers);
      seen.registers.known = (1U << count) - 1;
      seen.registers.status_bits = ~0U;
    });
  }
  if (run_.is_empty()) {
    first_cycle_ = seen.cycle;
    is_timeless_ = !seen.cycle && !seen.beam;
  }
  run_.add_upcoming(call.kind == CallKind::Instruction ? StepKind::Instruction
                                                       : StepKind::Interrupt);
  for (const Call& extra : waiting_) add_extra(extra);
  waiting_.clear();
}

// Our models take input between frames, so it goes to the nearer top of one.
void CalledRun::add_input(const Call& call) {
  constexpr std::size_t most_events = 1U << 20U;
  constexpr std::uint32_t last_c64_key = 64;
  constexpr std::uint32_t last_amiga_key = 0x7f;  // bit 7 of what the keyboard sends is "up"
  if (call.words[0] > static_cast<unsigned>(Device::MouseButtons))
    reject("there is no such device");
  const auto device = static_cast<Device>(call.words[0]);
  const std::uint32_t code = call.words[1];
  const std::uint32_t value = call.words[2];
  const bool is_c64 = machine().family == Family::C64;
  if (device >= Device::MouseMove && !machine().has_mouse)
    reject("the {} has no mouse", machine().name);
  if (device == Device::Key && code > (is_c64 ? last_c64_key : last_amiga_key)) {
    reject("the {} has no key {}", machine().name, code);
  }
  // An emulator may report its devices whenever it polls them.
  if (device == Device::MouseMove ? code == 0 && value == 0
                                  : std::exchange(held_[{device, code}], value) == value) {
    return;
  }
  if (header_.input.size() == most_events)
    reject("there are more than {} input events", most_events);
  if (is_timeless_) reject("input needs cycles or the beam, to say in which frame it comes");
  FrameBuilder& frames = run_.frames();
  const bool is_late = frames.last_offset().value_or(0) > frames.frame_length() / 2;
  header_.input.push_back({static_cast<std::uint32_t>(frames.frame_number() + (is_late ? 1 : 0)),
                           device, static_cast<std::int32_t>(code),
                           static_cast<std::int32_t>(value)});
}

template <class Row>
void CalledRun::add_row(std::vector<Row>& table, const Call& call) {
  if (table.size() == Frame::max_table_rows) reject("one frame holds too many events");
  std::array<std::uint32_t, sizeof(Row) / sizeof(std::uint32_t)> words{};
  static_assert(words.size() - 1 <= Call::most_words);
  std::copy_n(call.words.begin(), words.size() - 1, words.begin() + 1);
  FrameBuilder& frames = run_.frames();
  words[0] =
      call.cycle && first_cycle_
          ? frames.nearest_offset(std::clamp<Cycle>(*call.cycle, 0, max_cycle) - *first_cycle_)
          : frames.last_offset().value_or(0);
  if (!table.empty()) words[0] = std::max(words[0], table.back().offset);
  table.push_back(std::bit_cast<Row>(words));
}

[[gnu::noinline]] void CalledRun::add_extra(const Call& call) {
  Frame& frame = run_.frames().frame();
  switch (call.kind) {
    case CallKind::Collision:
      return add_row(frame.latch_sets, call);
    case CallKind::InterruptRequest:
      return add_row(frame.interrupt_requests, call);
    case CallKind::CopperWrite:
      return add_row(frame.copper_writes, call);
    case CallKind::Blit:
      return add_row(frame.blits, call);
    default:
      return run_.frames().set_picture((std::uint64_t{call.words[0]} << 32U) | call.words[1]);
  }
}

void CalledRun::finish(StopReason reason) {
  for (const Extra& extra : extras) {
    if ((included_ & extra.bit) == 0) continue;
    std::string& names = header_.settings["reports"];
    names.append(names.empty() ? "" : " ").append(extra.name);
  }
  for (const Call& extra : waiting_) {
    if (run_.frames().last_offset()) add_extra(extra);
  }
  run_.finish(std::move(header_), reason);
}

}  // namespace latchtrace::logs
