#pragma once

#include "diff/diff.hpp"
#include "diff/scope.hpp"

namespace latchtrace {

// Whether another emulator made it.
inline bool is_foreign(const Trace& trace) { return trace.header().model.empty(); }

// Compares two runs of one program and fills in `result`, but for its occurrences, context and
// causes. Past the first difference in value between two of our own, it aligns them to find the
// other sites; see compare_emulators() for the rest.
void compare_exactly(const Trace& a, const Trace& b, const DiffOptions& options, const Scope& scope,
                     DiffResult& result);

// Whether all events of the shorter run agree with the other's. If so, it fills in `result`.
bool are_identical(const Trace& a, const Trace& b, DiffResult& result);

}  // namespace latchtrace
