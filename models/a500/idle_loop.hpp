#pragma once

#include "models/a500/bus.hpp"
#include "models/idle_turn.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {

// Repeats the turns of a loop that waits for a flag, a line or a button, and works out only their
// waits for the bus.
class IdleLoop : public IdleTurn {
 public:
  IdleLoop(Bus& bus, const m68000::State& cpu) : IdleTurn(bus.log()), bus_(bus), cpu_(cpu) {}

  // With the CPU at start(), makes as many turns before `limit` as can be foreseen. Returns false
  // if that is none.
  bool repeat(Cycle limit);

 private:
  // What the next turn may be. Its sets of slots count from its start, when nothing waits.
  struct Plan {
    ColumnRead column;
    Slot end = 0;                     // no turn goes past it
    std::uint64_t bus_slots = 0;      // in which an access needs the chip bus
    std::uint64_t e_clock_slots = 0;  // from which one waits for the E clock
  };

  [[nodiscard]] bool ends_as_it_began() const;
  [[nodiscard]] std::optional<unsigned> column_bits_kept(unsigned target) const;
  bool plan_access(Access access, std::uint32_t at, TurnWait place, Plan& plan);
  bool plan_poll(Access access, TurnWait place, Plan& plan);
  bool make_turns(const Plan& plan);

  Bus& bus_;
  const m68000::State& cpu_;
  std::array<TurnWait, TakenSlots::window> claims_;  // by their slots
};

}  // namespace latchtrace::a500
