#pragma once

// The second build, run beside the first with the same input. It makes no trace and waives nothing,
// so what it sees is only a reason for `diff` to look.

#include "analysis/chance.hpp"
#include "workflows/compare.hpp"
#include "workflows/hunt/build.hpp"
#include "workflows/hunt/code_map.hpp"

namespace latchtrace::hunt {

// Where each build takes random numbers, with no numbers in it.
using ChanceSources = Both<Chance>;
ChanceSources chance_sources(const Comparison& comparison, CancelToken cancel);

// What the first build showed in some frames, and the random numbers that it took.
class Take {
 public:
  // The run is drawn from here on.
  Take(LiveRun& run, std::shared_ptr<const ChanceSources> sources);
  void after_frame(LiveRun& run, Halt halt);
  [[nodiscard]] bool has_ended() const { return halt_ != Halt::FrameEnd; }

 private:
  friend class Twin;

  std::shared_ptr<const ChanceSources> sources_;
  Chance numbers_;
  std::bitset<0x1000> readers_;  // by the low bits of their addresses
  std::vector<std::uint64_t> pictures_;
  Halt halt_ = Halt::FrameEnd;
};

struct TwinDifference {
  std::optional<std::uint64_t> first;  // frame, from the start of the take
  bool lasts = false;
  std::uint64_t frames = 0;             // that it took to show
  std::vector<SavedRunPointer> states;  // at the stops that it came to; null where it differed
  CodeNews news;                        // in the second build
};

class Twin {
 public:
  Twin(const Build& first, const Build& second, CodeMap& code);

  // Plays the moves of `take` from `start`, with its random numbers. It saves its state after each
  // of `stops` frames, which are in order.
  TwinDifference follow(const Take& take, SavedRunPointer start, std::span<const Move> moves,
                        std::span<const std::uint64_t> stops = {});
  // Where follow() ended, if the difference does not last.
  SavedRunPointer save() { return run_->save(); }
  // The states of a run of the second build at these frames, which are in order, as far as it went.
  std::vector<SavedRunPointer> states_in(const Trace& run, std::span<const std::uint64_t> frames);

 private:
  Both<const Build*> builds_;
  CodeMap& code_;
  std::unique_ptr<LiveRun> run_;
};

}  // namespace latchtrace::hunt
