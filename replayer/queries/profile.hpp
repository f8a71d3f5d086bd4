#pragma once

#include <vector>

#include "replayer/stretch.hpp"

namespace latchtrace {

struct Spread {
  Cycle minimum = 0;
  Cycle median = 0;  // of an even number of calls, the lower of the middle two
  Cycle maximum = 0;
  Cycle total = 0;
};

// From the start of the call to the end of the return, with the routines that it calls and without
// the interrupts that fall into it.
struct RoutineProfile {
  Address routine = 0;
  bool is_interrupt = false;
  std::uint64_t calls = 0;
  Spread cycles;           // of the CPU's own work
  Spread stalls;           // of waiting for DMA
  Cycle slowest_call = 0;  // when it began
};

// Of each routine and handler that is entered and returns within the stretch, the costliest first.
std::vector<RoutineProfile> profile_routines(const Trace& trace, const Stretch& stretch,
                                             const Progress& progress = {});

}  // namespace latchtrace
