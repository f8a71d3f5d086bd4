#pragma once

#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

struct FinishingLimits {
  std::uint64_t frames = 0;  // that may be run, by the lookout's costs
  std::chrono::steady_clock::time_point deadline;
  CancelToken cancel;
};

// The shortest script that it can make to show the same kind of thing. What it returns has been
// checked as it is.
Finished with_short_script(Finished found, Search& search, Lookout& lookout, LiveRun& run,
                           const FinishingLimits& limits);

}  // namespace latchtrace::hunt
