#pragma once

#include "models/a500/bus.hpp"
#include "models/idle_turn.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {

// Repeats the turns of a loop that waits for a flag or a line, and works out only their waits for
// the bus.
class IdleLoop {
 public:
  IdleLoop(Bus& bus, const m68000::State& cpu) : bus_(bus), cpu_(cpu) {}

  // Where the loop begins, or EventLog::no_address.
  [[nodiscard]] Address pc() const { return pc_; }
  [[nodiscard]] std::span<const Step> steps() const { return turn_.steps(); }
  void forget() { pc_ = EventLog::no_address; }

  // Takes the last steps of the log for the loop, if they are such a turn and none had to wait.
  // Returns whether it did.
  bool look_back();
  // How long the CPU should run before the next look.
  [[nodiscard]] Cycle patience() const { return patience_; }

  // With the CPU at pc(), makes as many turns as can be foreseen. Returns false if that is none.
  bool repeat();

 private:
  static constexpr Cycle most_patience = 1800;
  using Turn = IdleTurn<m68000_register::Count>;

  // An access that needs the chip bus.
  struct Claim {
    Slot wanted = 0;  // from the turn's start, when nothing waits
    std::size_t access = 0;
    std::size_t step = 0;
    bool is_poll = false;
  };
  struct Wait {
    Slot slots = 0;
    const Claim* claim = nullptr;
  };
  enum class Outlook : std::uint8_t { Same, Unknown, Changed };

  [[nodiscard]] bool is_at_start() const;
  Outlook foresee_turn();
  void give_up();

  Bus& bus_;
  const m68000::State& cpu_;
  Address pc_ = EventLog::no_address;
  Cycle patience_ = most_patience;

  unsigned map_number_ = 0;
  Slot length_ = 0;
  Turn turn_;
  std::size_t claim_count_ = 0;
  std::array<Claim, Turn::most_accesses> claims_;

  // Of the turn that has been foreseen.
  Slot delay_ = 0;
  std::size_t wait_count_ = 0;
  std::array<Wait, Turn::most_accesses> waits_;
};

}  // namespace latchtrace::a500
