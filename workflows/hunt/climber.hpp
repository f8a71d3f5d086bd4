#pragma once

// Finds counters that a player must earn, and climbs one after another.

#include "workflows/hunt/climb.hpp"

namespace latchtrace::hunt {

class Climber {
 public:
  // All must outlive it.
  Climber(Search& search, Explorer& explorer, Dice& dice)
      : search_(search), explorer_(explorer), dice_(dice) {}

  [[nodiscard]] Work next_work() const { return climb_ ? climb_->work() : Work::Scouting; }
  // A try, or two that are compared.
  void go_on();

 private:
  static constexpr unsigned comparisons_between_climbs = 4;

  bool begin_climb();
  void compare_with_keeping_still();

  Search& search_;
  Explorer& explorer_;
  Dice& dice_;
  std::optional<Climb> climb_;
  NodePointer walk_;  // where the next comparison begins
  unsigned comparisons_ = 0;
  unsigned next_climb_ = 2 * comparisons_between_climbs;  // after so many of them
};

}  // namespace latchtrace::hunt
