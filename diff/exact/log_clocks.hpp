#pragma once

// Differences that come from how another emulator's log keeps time, and not from what it ran.

#include "diff/exact/step_comparer.hpp"
#include "diff/finding.hpp"

namespace latchtrace::exact {

// Some logs stamp an instruction after the wait for its opcode. The instruction before it then
// looks longer, and this one shorter by as much.
class LateStamps {
 public:
  explicit LateStamps(Both<const Header*> headers);

  // Takes the difference in length of each pair of steps, if any, and gives it back once it has
  // proved to be drift.
  std::optional<Finding> filter(std::optional<Finding> difference, Both<Cycle> lengths);
  void forget();

 private:
  std::optional<Side> late_side_;
  std::optional<Finding> suspect_;
  Cycle lead_ = 0;  // of the late side's clock
  unsigned steps_ = 0;
  bool begun_ = false;
};

// A log without a clock does not say where the beam and the timers stood at the entry. Our model's
// run of the program must then read other times, wait for other numbers of turns, and be
// interrupted elsewhere.
class UnknownPhase {
 public:
  explicit UnknownPhase(Both<const Header*> headers);

  void follow(const StepComparer::Steps& steps);
  [[nodiscard]] bool explains(const Finding& difference) const;

 private:
  // From a read of the time to the branch that depends on it.
  static constexpr unsigned reach = 8;

  const Machine& machine_;
  std::optional<Side> model_side_;
  unsigned steps_since_time_read_ = reach;
};

}  // namespace latchtrace::exact
