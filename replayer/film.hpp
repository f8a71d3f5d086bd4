#pragma once

// One run's pictures: as they were shown, and as they would have been on a CPU of infinite speed.

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/cells.hpp"
#include "analysis/frame_cache.hpp"
#include "analysis/survey.hpp"
#include "replayer/projector.hpp"
#include "replayer/repainter.hpp"

namespace latchtrace {

struct CuedStore {
  Moment step;
  Cycle at = 0;
  Access access{};
  Cue cue;
  std::uint32_t delay = 0;   // the CPU's own clocks after the cue
  std::uint32_t wander = 0;  // how far apart in its line this store falls from frame to frame
  std::uint32_t line = 0;
  bool by_main_program = false;
  bool recurs = false;         // in that line
  bool splits_copper = false;  // the Copper sets the register too, in this frame
  bool shows = false;  // it changes a register that shapes the picture, or goes to displayed memory
};

// Frames are asked for in order, give or take `frames_kept`.
class Film {
 public:
  static constexpr std::size_t frames_kept = WaitFollower::longest_cued_frames + 4;

  // The instant pictures show none of the stores to `blanked`.
  Film(const Trace& trace, const std::vector<std::string>& roms, const Survey& survey,
       std::vector<Cells> blanked);

  const Picture& shown(std::uint64_t frame) { return still(frame).picture; }
  // With every store made at its cue. They are painted from the true state before `first` on.
  const Picture& instant(std::uint64_t frame, std::uint64_t first);
  // With these stores in place of the CPU's, from the true state before `first` on. It ends the
  // life of the instant pictures.
  Picture repainted(std::uint64_t frame, std::uint64_t first, std::span<const TimedStore> made);
  // None past the end of the run.
  const std::vector<CuedStore>& stores(std::uint64_t frame);

  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] bool blanks_anything() const { return !blanked_.empty(); }
  [[nodiscard]] Cycle origin_of(std::uint64_t frame) { return work(frame).origin; }

 private:
  struct Still {
    std::uint64_t frame = 0;
    MachineSnapshot before;
    Picture picture;
  };
  struct Work {
    std::uint64_t frame = 0;
    Cycle origin = 0;
    std::vector<CuedStore> stores;
  };

  const Still& still(std::uint64_t frame);
  const Work& work(std::uint64_t frame);
  Work follow(const Frame& frame);
  std::vector<TimedStore> stores_cued_in(std::uint64_t frame, bool is_first);

  const Trace& trace_;
  const Survey& survey_;
  std::vector<Cells> blanked_;
  Projector projector_;
  Repainter repainter_;
  FrameCache frames_;
  std::optional<WaitFollower> waits_;
  std::unordered_map<Address, std::uint16_t> registers_;
  std::deque<Still> stills_;
  std::deque<Work> work_;
  std::deque<Picture> instants_;
  std::uint64_t next_instant_ = 0;
  std::uint64_t repainted_from_ = 0;
};

}  // namespace latchtrace
