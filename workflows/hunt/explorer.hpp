#pragma once

// Plays the tries that it is given, and keeps the states in them that have something new. Each job
// has one.

#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

class Explorer {
 public:
  // All must outlive it.
  Explorer(Search& search, LiveRun& run, Lookout& lookout, CancelToken cancel);

  // All that a try needs of a node, which may lose its state meanwhile. Take it under the lock.
  struct Start {
    explicit Start(NodePointer chosen)
        : node(std::move(chosen)), state(node->state), streaks(node->streaks) {}

    NodePointer node;
    SavedRunPointer state;
    Streaks streaks;
  };
  struct Purpose {
    Work work = Work::Playing;
    Footprint* footprint = nullptr;  // to add its frames to
  };
  // `play_all` calls play().
  void attempt(const Start& start, const Purpose& purpose, const std::function<void()>& play_all);
  // False once the try cannot go on.
  bool play(Move move);
  // Keeps the state, if the last that was kept lies so many frames back.
  void keep_foothold(std::uint64_t frames);
  // Plays them all, and towards their end keeps footholds so many frames apart.
  bool retrace(const Moves& moves, std::uint32_t frames_between_footholds);

  // Of the try that is under way, or was last.
  [[nodiscard]] const Way& way() const { return try_.end; }
  [[nodiscard]] const Controls& held() const { return run_.held(); }
  [[nodiscard]] std::uint64_t frames() const { return frames_; }
  [[nodiscard]] std::uint64_t frames_since_news() const { return frames_ - last_news_; }
  [[nodiscard]] std::uint64_t frames_since_new_code() const { return frames_ - last_new_code_; }
  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] const Streaks& streaks() const { return streaks_; }

 private:
  void run_frame(const Controls& held);
  void look();
  Merits merits_of_code(const CodeNews& news);
  void add_merits_of_values(Merits& merits, bool ran_target);
  [[nodiscard]] bool is_worth_keeping(const Merits& merits) const;
  void keep(const Merits& merits, std::uint32_t new_instructions);

  Search& search_;
  LiveRun& run_;
  Lookout& lookout_;
  CancelToken cancel_;
  std::uint64_t frames_run_ = 0;

  // Of the try that is under way.
  Try try_;
  Purpose purpose_;
  std::uint64_t frames_ = 0;
  std::uint64_t most_frames_ = 0;
  std::uint64_t last_news_ = 0;
  std::uint64_t last_new_code_ = 0;
  CodeNews news_;  // since the last look
  Values values_;  // at that look
  Controls held_;  // likewise
  Streaks streaks_;
  std::optional<TargetRun> target_run_;
  bool is_on_grid_ = false;  // where no new spot must be lost
};

}  // namespace latchtrace::hunt
