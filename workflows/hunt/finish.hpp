#pragma once

#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

struct FinishingLimits {
  std::uint64_t frames = 0;  // that may be run, by the lookout's costs, before it turns to lines
  std::chrono::steady_clock::time_point deadline;
  CancelToken cancel;
};

// Makes the script the shortest that it can, to show the same kind of thing. What it leaves has
// been checked as it is. False if the time was up before each line was known to be needed.
bool shorten_script(Finished& found, Search& search, Lookout& lookout, LiveRun& run,
                    const FinishingLimits& limits);

}  // namespace latchtrace::hunt
