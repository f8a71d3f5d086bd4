#pragma once

// What to tell a programmer of a place where a difference came in.

#include "diff/explain/runs_in_question.hpp"
#include "diff/programs/never_ran.hpp"

namespace latchtrace {

Cause cause_of(const RunsInQuestion& runs, const match::Suspect& suspect);

// Where each edited routine first ran, up to these frames, the latest first.
std::vector<std::pair<Side, Point>> edits_run_before(Both<const Trace*> traces,
                                                     const ProgramChanges& changes,
                                                     Both<std::uint64_t> frames);

}  // namespace latchtrace
