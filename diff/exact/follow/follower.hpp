#pragma once

#include "diff/diff.hpp"
#include "diff/scope.hpp"

namespace latchtrace::exact {

// Runs the program of one of our C64 traces again beside another emulator's log. Wherever the two
// differ, the model is lent the log's value, interrupt or clock, so that each difference is found
// from an equal state. False, with `result` untouched, unless the log has the program's entry, a
// clock, the code and all registers.
bool follow_log(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
                DiffResult& result);

}  // namespace latchtrace::exact
