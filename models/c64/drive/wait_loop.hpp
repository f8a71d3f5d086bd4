#pragma once

#include <algorithm>
#include <array>

#include "base/basics.hpp"

namespace latchtrace::c64 {

// Notices when a CPU comes back to a state that it was in, with nothing from outside in between. It
// will then go round so until something does come, and whole turns can be left out.
class WaitLoop {
 public:
  struct State {
    std::uint16_t pc = 0;
    std::uint64_t ram_hash = 0;
    std::array<std::uint32_t, 5> registers{};

    bool operator==(const State&) const = default;
  };

  // The CPU has touched something that changes with time, or has changed something outside.
  void disturb() { period_ = look_until_ = patience_ = 0; }

  // Between two steps. It is cheap while this is false.
  [[nodiscard]] bool wants(std::uint16_t pc, Cycle now) const {
    return pc == mark_.pc || now >= look_until_;
  }
  // As in Brent's search for a cycle, each mark is kept twice as long as the one before. The
  // first may lie in an interrupt's handler, and the second waits for a loop like the last one.
  void note(const State& state, Cycle now) {
    if (patience_ != 0 && state == mark_) {
      last_period_ = period_ = now - marked_at_;
    } else if (now >= look_until_) {
      const Cycle wanted = patience_ == 0 ? 0 : std::max(2 * patience_, last_period_);
      patience_ = std::clamp(wanted, shortest_patience, longest_patience);
      look_until_ = now + patience_;
      marked_at_ = now;
      mark_ = state;
    }
  }
  // In cycles; 0 until a loop is found.
  [[nodiscard]] Cycle period() const { return period_; }

 private:
  // One turn of the DOS's idle loop takes about 500 cycles.
  static constexpr Cycle shortest_patience = 128;
  static constexpr Cycle longest_patience = 1024;

  State mark_;
  Cycle marked_at_ = 0;
  Cycle look_until_ = 0;
  Cycle patience_ = 0;
  Cycle period_ = 0;
  Cycle last_period_ = 0;
};

}  // namespace latchtrace::c64
