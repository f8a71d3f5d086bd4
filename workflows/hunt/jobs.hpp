#pragma once

#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

using Clock = std::chrono::steady_clock;

Tally tally_of(Search& search, Clock::time_point began);

// Searches until a suspect is found guilty, the time or the tries are up, or it is cancelled.
std::optional<Finished> run_jobs(Search& search, Goal& goal, const HuntOptions& options,
                                 Clock::time_point began, std::vector<std::string>& notes);

}  // namespace latchtrace::hunt
