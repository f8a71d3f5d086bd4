#pragma once

// Records two builds again until they can be compared in full: with the same random numbers, with
// the input in step, and for long enough to get past their set-ups.

#include <optional>
#include "diff/diff.hpp"

namespace latchtrace {

struct Retakes {
  Both<std::optional<Trace>> runs;  // those that were recorded again
  Judgement outputs;
  // Run A's random numbers, if run B takes others only after the outputs have differed. Lending
  // them changes nothing until that difference is put right.
  std::optional<std::vector<Loan>> later_loans;
};

// `outputs` is the judgement of `runs`. Run B must be one that can_run_again().
Retakes retake(Both<const Trace*> runs, bool can_run_a, const DiffOptions& options,
               Judgement outputs);

}  // namespace latchtrace
