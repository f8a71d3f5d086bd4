#pragma once

#include "diff/diff.hpp"

namespace latchtrace {

// Runs the programs again with the first finding's cause put right. Either the outputs then agree,
// or the next independent cause shows, and is put right too. What vanishes is a consequence.
// Both must be runs that can_run_again(). Run B is lent `loans` throughout.
void prove_causes(Both<const Trace*> runs, std::vector<Loan> loans, const DiffOptions& options,
                  DiffResult& result);

}  // namespace latchtrace
