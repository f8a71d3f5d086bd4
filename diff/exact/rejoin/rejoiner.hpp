#pragma once

#include "diff/diff.hpp"
#include "diff/scope.hpp"

namespace latchtrace::exact {

// Compares two runs of one program, neither of which can be lent anything. Where they part it finds
// the next instruction that both run, and it reports only a difference that no earlier one
// explains. Returns the registers that differed at the start.
std::string rejoin_runs(Both<const Trace*> traces, Both<Moment> start, const DiffOptions& options,
                        const Scope& scope, DiffResult& result);

}  // namespace latchtrace::exact
