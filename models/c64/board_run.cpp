// The run loop. The CPU's instructions are compiled here, and nowhere else.

#include "models/c64/board.hpp"
#include "models/lender.hpp"

namespace latchtrace::c64 {

namespace {

// Eight lines: a look that finds no idle loop costs about as much as two instructions.
constexpr Cycle cycles_between_looks = 504;

}  // namespace

Halt Board::run(const RunLimits& limits) {
  const Address stop_pc = limits.pc;
  next_check_ = now_;
  idle_turn_.spoil();
  while (!cpu_.jammed()) {
    if (now_ >= next_check_) [[unlikely]] {
      if (const auto halt = check_clock(limits)) return *halt;
    }
    if (((step_pc_ ^ cpu_.pc()) & crossing_bits_) != 0) [[unlikely]] {
      idle_turn_.spoil();
      traps_->crossed(*this, step_pc_);
    }
    step_pc_ = cpu_.pc();
    if (cpu_.interrupt_due()) [[unlikely]] {
      idle_turn_.spoil();
      cpu_.enter_interrupt();
    } else {
      if (cpu_.pc() == stop_pc || pc_marks_[cpu_.pc()] != 0) [[unlikely]] {
        if (pc_marks_[cpu_.pc()] == Idles && cpu_.pc() != stop_pc) {
          if (repeat_idle_turns(limits.cycle)) continue;
        } else if (const auto halt = check_pc(limits)) {
          return *halt;
        }
      }
      cpu_.execute();
    }
    if (log_.watched_value()) [[unlikely]]
      return Halt::WatchedWrite;
  }
  return Halt::Crash;
}

std::optional<Halt> Board::check_clock(const RunLimits& limits) {
  if (now_ >= frame_end()) return Halt::FrameEnd;
  if (now_ >= limits.cycle) return Halt::CycleLimit;
  next_check_ = std::min({frame_end(), limits.cycle, now_ + cycles_between_looks});
  update_interrupts();
  idle_turn_.look_back(cpu_.pc());
  mark_idle_loop();
  return std::nullopt;
}

std::optional<Halt> Board::check_pc(const RunLimits& limits) {
  idle_turn_.spoil();
  if (const auto halt = follow_traps(limits)) return halt;
  if ((pc_marks_[step_pc_] & Lent) != 0) lender_->serve(*this);
  return std::nullopt;
}

// A trap takes no time, so traps that lead only to each other would never end.
std::optional<Halt> Board::follow_traps(const RunLimits& limits) {
  constexpr int longest_chain = 256;
  for (int chain = 0; chain < longest_chain; ++chain) {
    step_pc_ = cpu_.pc();
    if (step_pc_ == limits.pc) return Halt::PcReached;
    if ((pc_marks_[step_pc_] & Trapped) == 0) return std::nullopt;
    const Traps::Outcome outcome = traps_->reached(*this, step_pc_);
    if (outcome == Traps::Outcome::Exit) return Halt::Exit;
    if (outcome == Traps::Outcome::Crash) return Halt::Crash;
    if (cpu_.pc() == step_pc_) return std::nullopt;
  }
  fail("the program returns into the firmware at ${:04x} without end", step_pc_);
}

}  // namespace latchtrace::c64
