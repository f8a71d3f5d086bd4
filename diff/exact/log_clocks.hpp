#pragma once

// Differences that come from how another emulator's log keeps time, and not from what it ran.

#include "diff/exact/step_comparer.hpp"
#include "diff/finding.hpp"

namespace latchtrace::exact {

// Some logs stamp an instruction after the wait for its opcode. The instruction before it then
// looks longer, and this one shorter by as much.
bool has_late_stamps(const Header& header);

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

}  // namespace latchtrace::exact
