#pragma once

// Glances at one script after another. Most begin as the last good one did, and that part is not
// run again.

#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

class Glances {
 public:
  // All must outlive it. No script is longer than `most_frames`.
  Glances(Lookout& lookout, LiveRun& run, const Find& find, std::uint64_t most_frames);

  // In which frame of the run the moves seem to show the find.
  std::optional<std::uint64_t> frame_of_find(const Moves& moves);
  [[nodiscard]] std::uint64_t frames_run() const { return frames_run_; }

 private:
  Lookout& lookout_;
  LiveRun& run_;
  const Find& find_;
  std::uint64_t stride_;
  Moves good_;
  std::vector<Stand> stands_;  // on those moves, a stride apart
  std::uint64_t frames_run_ = 0;
};

}  // namespace latchtrace::hunt
