#pragma once

#include "recorder/lack.hpp"
#include "recorder/live/opening.hpp"
#include "recorder/sources.hpp"
#include "workflows/hunt/hunt.hpp"

namespace latchtrace::hunt {

// A program, brought to the point at which the search takes over. Threads may share it.
class Build {
 public:
  Build(Source source, const OpeningPlan& plan, CancelToken cancel);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Header& names() const { return names_; }
  [[nodiscard]] const Machine& machine() const { return *names_.machine; }
  [[nodiscard]] std::size_t further_disks() const { return request_.disks.size(); }
  [[nodiscard]] const Opening& opening() const { return opening_; }
  [[nodiscard]] const SavedRunPointer& entry() const { return booted_.entry; }
  // Null if the run ended in the opening.
  [[nodiscard]] const SavedRunPointer& start() const { return start_; }
  // Of the moves of one script.
  [[nodiscard]] std::uint64_t most_frames() const { return most_frames_; }

  // A machine of its own for a thread, at the entry.
  [[nodiscard]] std::unique_ptr<LiveRun> new_run() const;
  [[nodiscard]] Script script_of(std::span<const Move> moves) const;
  // For a script that also serves a build with other pokes.
  void keep_pokes_out_of_scripts() { opening_.pokes.clear(); }
  // For checks that do not refit an Amiga's memory. Returns a remark if it has been.
  std::string keep_memory_in_checks() { return follow_refit(request_, source_.options); }

 private:
  Source source_;
  LaunchRequest request_;
  Header names_;
  std::optional<Position> end_;
  Opening opening_;
  Booted booted_;
  SavedRunPointer start_;
  std::uint64_t most_frames_ = 0;
};

// A script in a file, so that a find is checked by the very calls that the user's command makes.
class ScriptFile {
 public:
  explicit ScriptFile(const Script& script);

  [[nodiscard]] Source given_to(const Build& build) const;

 private:
  ScratchFolder folder_;
  std::filesystem::path path_;
};

Trace record_moves(const Build& build, const Moves& moves, CancelToken cancel);

// To the first halt that ends the run. `after_frame` returns whether to go on.
template <class Visitor>
Halt play_moves(LiveRun& run, std::span<const Move> moves, Visitor after_frame) {
  for (const Move& move : moves) {
    for (std::uint32_t frame = 0; frame < move.frames; ++frame) {
      const Halt halt = run.step(move.held);
      if (!after_frame(halt) || halt != Halt::FrameEnd) return halt;
    }
  }
  return Halt::FrameEnd;
}

}  // namespace latchtrace::hunt
