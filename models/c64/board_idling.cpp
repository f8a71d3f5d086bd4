// A loop that waits for a handler's flag, a raster line or a key is run once, and then repeated.

#include "models/c64/board.hpp"

namespace latchtrace::c64 {

namespace {

constexpr Address vic_control = 0xd011;
constexpr Address vic_raster = 0xd012;
constexpr AddressRange keyboard_ports{0xdc00, 0xdc01};
// Working out a repeat takes as long as running a few turns, and storing it takes more bytes.
constexpr Cycle fewest_turns = 4;

// After LDA, LDX or LDY from an absolute address, nothing is left of these.
void drop_overwritten(const Step& step, std::span<std::uint32_t> bits) {
  using namespace mos6510_register;
  const mos6510::Opcode opcode = mos6510::opcodes[step.code >> 24U];
  if (opcode.mode != mos6510::Mode::Abs) return;
  using enum mos6510::Operation;
  if (opcode.operation != Lda && opcode.operation != Ldx && opcode.operation != Ldy) return;
  bits[opcode.operation == Lda ? A : opcode.operation == Ldx ? X : Y] = 0;
  bits[Status] &= ~(mos6510::NegativeBit | mos6510::ZeroBit);
}

// SEI, CLI and ANE act otherwise when they have to wait.
bool may_have_felt_rdy(const Step& step) { return step.stall != 0 && step.access_count == 2; }

}  // namespace

void Board::mark_idle_loop() {
  if (idle_turn_.start() == marked_idle_start_) return;
  if (marked_idle_start_ != EventLog::no_address) pc_marks_[marked_idle_start_] &= ~Idles;
  marked_idle_start_ = idle_turn_.start();
  if (marked_idle_start_ != EventLog::no_address) pc_marks_[marked_idle_start_] |= Idles;
}

// Only the CPU changes memory, and input comes between calls of run().
bool Board::is_steady(Access read) const {
  if (!read.is_chip()) {
    return read.address() >= ProcessorPort::size && map_.bank_at(read.address()) != Bank::Io &&
           map_.page_at(read.address()) != nullptr;
  }
  return keyboard_ports.contains(read.address()) && !cia1_.chip.timers_drive_port_b();
}

bool Board::turn_ends_as_it_began() const {
  std::array changes = cpu_.register_row();
  for (std::size_t i = 0; i < changes.size(); ++i) changes[i] ^= idle_turn_.before(0)[i];
  drop_overwritten(idle_turn_.steps().front(), changes);
  return changes == decltype(changes){};
}

Cycle Board::idling_limit(Cycle limit) {
  const Cycle next_look = std::exchange(next_check_, std::min(frame_end(), limit));
  update_interrupts();
  const Cycle next_event = std::exchange(next_check_, std::min(next_check_, next_look));
  bool is_always_masked = true;
  for (std::size_t i = 0; i <= idle_turn_.steps().size(); ++i)
    is_always_masked &=
        (idle_turn_.before(i)[mos6510_register::Status] & mos6510::InterruptBit) != 0;
  return std::min(
      {next_event, vic_.next_bus_request(), cpu_.interrupt_inputs().quiet_until(is_always_masked)});
}

[[gnu::flatten]] bool Board::repeat_idle_turns(Cycle limit) {
  if (!idle_turn_.end_turn(now_)) {
    mark_idle_loop();
    return false;
  }
  const Cycle length = idle_turn_.length();
  const Cycle end = idling_limit(limit);
  if (now_ + fewest_turns * length > end ||
      std::ranges::any_of(idle_turn_.steps(), may_have_felt_rdy))
    return false;

  // Each access takes a cycle, so its place in the turn is its time.
  const std::span<const Access> accesses = idle_turn_.accesses();
  std::array<std::uint8_t, Repeat::most_accesses> beam_reads;
  std::size_t beam_read_count = 0;
  bool is_idle = turn_ends_as_it_began();
  for (std::size_t i = 0; i < accesses.size() && is_idle; ++i) {
    const Access access = accesses[i];
    const bool reads_beam =
        access.is_chip() && (access.address() == vic_control || access.address() == vic_raster);
    if (reads_beam) beam_reads[beam_read_count++] = i;
    is_idle = !access.is_write() && (reads_beam || is_steady(access));
  }
  if (!is_idle) {
    idle_turn_.reject();
    mark_idle_loop();
    return false;
  }

  std::uint32_t turns = 0;
  Cycle now = now_;
  const auto reads_again = [&](std::size_t i) {
    return vic_.read_again(accesses[i].address(), accesses[i].value(), now + i);
  };
  if (beam_read_count == 0) {
    turns = (end - now) / length;
    now += turns * length;
  }
  for (; now + length <= end &&
         std::all_of(&beam_reads[0], &beam_reads[beam_read_count], reads_again);
       now += length) {
    ++turns;
  }
  idle_turn_.begin_repeat();
  if (!idle_turn_.end_repeat(turns, {})) return false;

  const Step& last = idle_turn_.steps().back();
  const Cycle last_start = log_.frame().cycle_of(last.offset);
  const auto is_after_poll = [&](Access each) {
    return last_start + each.offset() > cpu_.polled_at();
  };
  cpu_.set_poll(now - 1 - std::ranges::count_if(accesses.last(last.access_count), is_after_poll));
  now_ = now;
  step_pc_ = last.pc;
  return true;
}

}  // namespace latchtrace::c64
