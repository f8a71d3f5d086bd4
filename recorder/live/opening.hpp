#pragma once

// The script that is played before a person or the search takes over.

#include "base/progress.hpp"
#include "recorder/live/live_run.hpp"
#include "recorder/record_options.hpp"
#include "recorder/recording.hpp"

namespace latchtrace {

struct Opening {
  Family family = Family::C64;
  std::string pokes;           // lines for what --poke gave
  std::string text;            // the other lines
  std::uint64_t origin = 0;    // the frame from which its last lines count
  std::uint64_t end = 0;       // the first frame after it; nothing is held then
  Halt halt = Halt::FrameEnd;  // otherwise the run ended, in the frame before that

  // The whole script of a run that goes on with `moves`.
  [[nodiscard]] std::string script_with(std::span<const Move> moves) const;
};

// A program, and what is played on it first.
struct OpeningPlan {
  LaunchRequest request;
  RecordingPlan recording;
  std::string at;  // the position at which that ends; empty for the end of its script
};

// `program` may be a trace. Its run is then repeated, to the end if `at` is empty, and so is that
// of a trace that is given as the input.
OpeningPlan plan_opening(const std::string& program, const RecordOptions& options, std::string at);

// Plays the plan's input to its end, or to the start of the frame that holds its position.
// Throws if that, or the event of an `after`, does not come within the plan's frame limit.
Opening play_opening(LiveRun& run, const OpeningPlan& opening_plan, const Progress& progress);

}  // namespace latchtrace
