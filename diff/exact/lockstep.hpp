#pragma once

#include "diff/exact/step_comparer.hpp"
#include "diff/finding.hpp"

namespace latchtrace::exact {

struct LockstepResult {
  // The first difference in time, if it comes first, and the first in value.
  std::vector<Finding> findings;
  std::optional<Finding> internal;  // see TableDifferences
  Both<bool> ended{};
  Both<std::uint64_t> instructions{};  // at the last steps compared
};

// Compares two runs that hold every event step by step, for as long as that makes sense. `on_frame`
// is told of progress.
LockstepResult compare_in_lockstep(Both<const Header*> headers, const StepComparer& comparer,
                                   Both<StepStream> streams,
                                   const std::function<void(std::uint64_t)>& on_frame = {});

}  // namespace latchtrace::exact
