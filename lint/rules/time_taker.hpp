#pragma once

// What took the time in a turn of a loop that came late.

#include <optional>

#include "analysis/moment.hpp"
#include "analysis/waits.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Two turns of a loop, one after the other.
struct TurnPair {
  std::uint64_t first_frame = 0;
  Cycle usual_began = 0;
  Cycle late_began = 0;
  Cycle late_ended = 0;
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

// `due` is when the late turn should have ended.
Lateness explain_lateness(const Trace& trace, const PollSites& polls, const TurnPair& turns,
                          Cycle due);

}  // namespace latchtrace
