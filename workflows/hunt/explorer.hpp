#pragma once

// Plays tries, and keeps the states in them that have something new. Each job has one.

#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

class Explorer {
 public:
  // All must outlive it.
  Explorer(Search& search, LiveRun& run, Lookout& lookout, std::uint64_t seed, CancelToken cancel);

  // From a promising state, at random, for as long as that finds something new.
  void play_at_random();
  // The same for far longer, and whether or not anything but code is new. Bursts alone seldom get
  // through a whole game, to its end and the next.
  void roam();
  // From the start, at random, for as long as a script may be. It learns nothing.
  void play_blindly();
  // From one state, each control in turn, to learn what it does. Unless `all`, only those that the
  // program is known to heed.
  void probe(bool all);
  // From the start.
  void replay(const Moves& moves);

 private:
  struct Start {
    NodeId id = Tree::root;
    SavedRunPointer state;
    std::uint64_t length = 0;
    bool ran_target = false;
  };
  struct Effect {
    std::uint64_t footprint = 0;
    Values values;
  };

  Start start_at(NodeId id);
  // `play_all` calls play().
  void attempt(const Start& start, Work work, const std::function<void()>& play_all);
  // False once the try cannot go on.
  bool play(Move move);
  // With one manner after another.
  void play_while(const Repertoire& repertoire, const std::function<bool()>& goes_on);
  void run_frame(const Controls& held);
  void keep_if_new();
  [[nodiscard]] float nearness_to_target() const;
  void adapt_step(std::span<const Effect> effects, const Effect& idle);
  void learn(std::span<const std::size_t> controls, std::span<const Effect> effects,
             const Effect& idle);

  Search& search_;
  LiveRun& run_;
  Lookout& lookout_;
  Dice dice_;
  CancelToken cancel_;
  std::uint64_t frames_run_ = 0;
  std::uint32_t frames_of_a_step_ = 3;  // on a grid

  // Of the try that is under way.
  Try try_;
  Work work_ = Work::Playing;
  std::uint64_t frames_left_ = 0;
  std::uint64_t frames_since_news_ = 0;
  std::uint64_t frames_since_new_code_ = 0;
  CodeNews news_;  // since the last look for something new
  Values values_;  // at that look
  std::optional<Footprint> footprint_;
  bool keeps_states_ = true;
  bool is_on_grid_ = false;  // where no new spot must be lost
};

}  // namespace latchtrace::hunt
