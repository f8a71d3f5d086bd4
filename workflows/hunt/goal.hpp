#pragma once

// What a hunt is for. The search itself only looks for what is new.

#include "workflows/hunt/search.hpp"

namespace latchtrace::hunt {

// Some moves from a kept state.
struct Try {
  NodePointer start;
  Moves moves;
  Halt halt = Halt::FrameEnd;
  Way end;  // the same, from the last state of it that was kept
  std::vector<NodePointer> kept;
  bool ran_target = false;

  std::optional<Way> at_new_target_code;  // the last
  std::optional<Way> at_new_code;
};

inline bool is_arrival(Halt halt) { return halt == Halt::PcReached || halt == Halt::WatchedWrite; }

// Where a glance has come to.
struct Stand {
  SavedRunPointer run;   // null if it cannot go on
  SavedRunPointer twin;  // of a second build
};

// Watches the tries of one job.
class Lookout {
 public:
  explicit Lookout(Search& search) : search_(search) {}
  virtual ~Lookout() = default;

  // `run` stands at the try's start.
  virtual void begin(const Try& /*attempt*/, LiveRun& /*run*/) {}
  virtual void after_frame(LiveRun& /*run*/, Halt /*halt*/) {}
  // Adds to the suspects. It may do with `run` as it likes.
  virtual void review(const Try& /*attempt*/, LiveRun& /*run*/) {}

  // Records the script and judges it, as the user's own command will. `way` is a node on it, or
  // null.
  virtual std::optional<Find> check(const Moves& /*moves*/, const NodePointer& /*way*/,
                                    LiveRun& /*run*/, CancelToken /*cancel*/) {
    return std::nullopt;
  }
  // Without a recording, and so only a guess: in which frame the moves show something like `find`.
  // `stand` goes on by them. By default that is the halt which such a find is.
  virtual std::optional<std::uint64_t> glance(Stand& stand, const Moves& moves, const Find& find,
                                              LiveRun& run);
  // The same for what shows only after a script's last moves, at whose end `run` stands.
  virtual std::optional<std::uint64_t> glance_at_end(const Find& /*find*/, LiveRun& /*run*/) {
    return std::nullopt;
  }
  [[nodiscard]] virtual Stand first_stand() const { return {search_.build.start()}; }
  // How many times as long as a plain run a check and a glance take.
  [[nodiscard]] virtual unsigned cost_of_check() const { return 1; }
  [[nodiscard]] virtual unsigned cost_of_glance() const { return 1; }

 protected:
  [[nodiscard]] Search& search() const { return search_; }

 private:
  Search& search_;
};

// What a check costs, in the frames that could be played in that time.
inline std::uint64_t frames_to_check(const Build& build, const Lookout& lookout,
                                     const Moves& moves) {
  constexpr std::uint64_t setting_up = 100;
  return (setting_up + build.opening().end + length_of(moves)) * lookout.cost_of_check();
}

struct Finished {
  Moves moves;
  Find find;
};

class Goal {
 public:
  virtual ~Goal() = default;

  // Tries the program with no input, and sets the search's targets. Throws if it cannot be judged.
  virtual std::optional<Finished> prepare(CancelToken /*cancel*/) { return std::nullopt; }
  virtual std::unique_ptr<Lookout> new_lookout() = 0;
  // What is worth reporting if the search finds nothing.
  virtual std::optional<Finished> last_resort() { return std::nullopt; }
  // Adds what took too long to work out for each suspect.
  virtual void explain(Finished& /*finished*/, CancelToken /*cancel*/) {}
  // Nothing if that is just the code which never ran.
  virtual std::optional<std::vector<Unreached>> never_ran() { return std::nullopt; }
};

// The moves with which a goal is first tried: as long as a run that is not told how long.
inline Moves no_input(const Build& build) {
  const std::uint64_t frames = std::min(RecordOptions::default_frames, build.most_frames());
  return {{.frames = static_cast<std::uint32_t>(frames)}};
}

// All must outlive the goal.
std::unique_ptr<Goal> divergence_goal(Search& search, const Build& second, DiffOptions options);
std::unique_ptr<Goal> trouble_goal(Search& search, TroubleOptions options);
// For the event at which the search's build ends.
std::unique_ptr<Goal> arrival_goal(Search& search);
// For nothing but new code.
std::unique_ptr<Goal> no_goal(Search& search);

}  // namespace latchtrace::hunt
