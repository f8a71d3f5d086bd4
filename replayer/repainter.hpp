#pragma once

#include <span>
#include <string>
#include <vector>

#include "recorder/run.hpp"

namespace latchtrace {

struct TimedStore {
  Cycle at;  // on the trace's clock: when the write's bus cycle begins
  Access access;
};

// Runs a trace's machine with a list of stores in place of its CPU, to see what the same stores
// would have shown at other times. The trace must be one that can_run_again().
//
// What the CPU only reads is not there. On the C64 that shows in the colour of the three cells that
// a late bad line spoils, and in a sprite that is displayed before its first fetch.
class Repainter {
 public:
  Repainter(const Trace& trace, const std::vector<std::string>& roms);

  // From a Projector of the same trace.
  void start(const MachineSnapshot& snapshot);
  // Runs to the end of the frame, making each store in order and in no time; a time that is past
  // means now. Stores that fall after the frame's end are made in the next call, before its own.
  // The picture lasts until then.
  const Picture& next_frame(std::span<const TimedStore> stores);

 private:
  // Returns those that the end of the frame left unmade.
  std::span<const TimedStore> make(std::span<const TimedStore> stores, Cycle latest);

  Run run_;
  std::vector<TimedStore> put_off_;
  Picture picture_;
};

}  // namespace latchtrace
