#pragma once

#include "base/progress.hpp"
#include "diff/diff.hpp"
#include "diff/scope.hpp"

namespace latchtrace {

struct AlignmentOptions {
  Scope scope;
  bool only_latches = false;
  // Both runs are of one program, and timing is no excuse for a store that differs.
  bool same_program = false;
  std::size_t first_chunk = 0;  // before which the runs are known to be the same
  Both<Moment> start;           // corresponding steps, if not the first of that chunk
  Progress progress;
};

// Walks two runs in step and fills in `result`, but for its verdict, occurrences, context and
// causes. Throws an Error if they cannot be aligned.
void align_runs(const Trace& a, const Trace& b, const AlignmentOptions& options,
                DiffResult& result);

}  // namespace latchtrace
