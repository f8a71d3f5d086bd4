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
  void run_frame(const Controls& held);
  void keep_if_new();
  [[nodiscard]] float nearness_to_target() const;
  void learn(std::span<const std::size_t> controls, std::span<const Effect> effects,
             const Effect& idle);

  Search& search_;
  LiveRun& run_;
  Lookout& lookout_;
  Dice dice_;
  CancelToken cancel_;
  std::uint64_t frames_run_ = 0;

  // Of the try that is under way.
  Try try_;
  Work work_ = Work::Playing;
  std::uint64_t frames_left_ = 0;
  std::uint64_t frames_since_news_ = 0;
  CodeNews news_;  // since the last look for something new
  Values values_;  // at that look
  std::optional<Footprint> footprint_;
  bool keeps_states_ = true;
};

}  // namespace latchtrace::hunt
