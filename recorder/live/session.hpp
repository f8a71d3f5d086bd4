#pragma once

// A run that a person plays, who may go back and play a stretch again.

#include <map>

#include "recorder/live/opening.hpp"

namespace latchtrace {

class Session {
 public:
  // Plays the opening.
  Session(OpeningPlan plan, const Progress& progress);

  // Runs a frame, unless the run has ended. Throws if the program then uses what is not modelled,
  // and is as it was before.
  void step(const Controls& held);
  // Forgets the last frames, but none of the opening.
  void rewind(std::uint64_t frames);

  // How many have begun.
  [[nodiscard]] std::uint64_t frames() const { return opening_.end + played_; }
  [[nodiscard]] bool has_opening() const { return opening_.end != 0; }
  // As the run's trace would have it, if it ended now.
  [[nodiscard]] Stop stop() const;
  [[nodiscard]] bool has_ended() const { return halt_ != Halt::FrameEnd; }
  [[nodiscard]] const Picture& picture() const { return run_->model().picture(); }
  [[nodiscard]] const Header& names() const { return run_->names(); }
  [[nodiscard]] std::size_t further_disks() const { return plan_.request.disks.size(); }

  // With the opening.
  [[nodiscard]] std::string script() const { return opening_.script_with(moves_); }
  // Of a run with that script. The trace is left in `file`, not yet committed.
  void record(const std::filesystem::path& path, std::unique_ptr<OutputFile>& file,
              const Progress& progress) const;

 private:
  // From the entry, with all the moves so far.
  void start_over(const Progress& progress);
  void run_frame(const Controls& held);
  // From the last saved state that leaves the picture time to be drawn.
  void catch_up();

  OpeningPlan plan_;
  std::unique_ptr<LiveRun> run_;
  Opening opening_;
  Moves moves_;
  std::uint64_t played_ = 0;  // frames of those
  Halt halt_ = Halt::FrameEnd;
  std::map<std::uint64_t, SavedRunPointer> saved_;  // by frame
};

}  // namespace latchtrace
