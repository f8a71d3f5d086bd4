#pragma once

// What took the time in a turn of a loop that came late.

#include <optional>

#include "analysis/frame_cache.hpp"
#include "analysis/moment.hpp"
#include "analysis/waits.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// A turn of a loop that came late, and the one before it.
struct TurnPair {
  std::uint64_t first_frame = 0;
  Cycle usual_began = 0;
  Cycle late_began = 0;
  Cycle late_ended = 0;
  Cycle period = 0;
  bool is_of_main_program = true;  // or else of a handler
};

struct TimeTaker {
  std::optional<Address> routine;  // nothing if it is the loop's own code
  Moment busiest;                  // an instruction of it
  Cycle usual = 0;
  Cycle late = 0;
};

struct Lateness {
  std::optional<TimeTaker> taker;
  // The loop was ready in time, and this handler ran when its wait should have ended.
  std::optional<Moment> covering_handler;
};

// Neither, if the late turn did no more than usual, or led from one scene to another.
Lateness explain_lateness(FrameCache& frames, const PollSites& polls, const TurnPair& turns);

}  // namespace latchtrace
