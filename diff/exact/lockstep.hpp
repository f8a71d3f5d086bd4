#pragma once

#include "diff/exact/step_comparer.hpp"
#include "diff/finding.hpp"

namespace latchtrace::exact {

struct LockstepResult {
  // The first difference in time, if it comes first, and the first in value. Where a log has gaps,
  // also every latch read that differs, since nothing else can align it.
  std::vector<Finding> findings;
  std::optional<Finding> internal;  // see TableDifferences
  Both<bool> ended{};
  Both<std::uint64_t> instructions{};  // at the last steps compared
  bool has_gaps = false;
  bool out_of_phase = false;   // see UnknownPhase
  std::uint64_t left_out = 0;  // steps of one run that fell in the other's gaps
};

// Compares two runs step by step, for as long as that makes sense. `on_frame` is told of progress.
LockstepResult compare_in_lockstep(Both<const Header*> headers, StepComparer& comparer,
                                   Both<StepStream> streams,
                                   const std::function<void(std::uint64_t)>& on_frame = {});

}  // namespace latchtrace::exact
