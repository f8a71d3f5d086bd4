#pragma once

// Which of a program's variables count how well the player does: those whose streaks are long, and
// whose steps must be earned.

#include "workflows/hunt/node.hpp"

namespace latchtrace::hunt {

class Counters {
 public:
  // Positions and timers turn round sooner.
  static constexpr std::uint32_t frames_of_a_lasting_streak = 256;

  // Of any try, in this frame of the run.
  void note(std::span<const StreakStep> steps, std::uint32_t frame);
  // What became of the streaks from one state in as many frames, of keeping still and of play,
  // which led along `way`.
  void compare(const Streaks& before, const Streaks& still, const Streaks& played, const Way& way);

  struct Choice {
    std::size_t counter = 0;  // the variable's number
    Way foot;  // where it was earned; so it is not in a demonstration, which plays by itself
    unsigned climbs = 0;  // so far
  };
  // The most promising, if any is. It is not given again until it has been earned again.
  std::optional<Choice> take();
  // `rose` is whether that climb went far.
  void note_climb(std::size_t counter, bool rose);

 private:
  struct Counter {
    std::uint32_t longest = 0;  // of the streaks that lasted
    bool starts_over = false;   // as a score does, and a count of all games does not
    std::uint32_t earned = 0;
    std::uint32_t unearned = 0;
    std::shared_ptr<const Way> foot;
    std::uint32_t foot_height = 0;
    unsigned climbs = 0;
    unsigned fatigue = 0;

    [[nodiscard]] double promise() const;
  };

  std::vector<Counter> all_;
};

}  // namespace latchtrace::hunt
