#pragma once

// The plain ways in which a job plays: where a try starts, with what input, and for how long.

#include "workflows/hunt/explorer.hpp"

namespace latchtrace::hunt {

class Tactics {
 public:
  // All must outlive it.
  Tactics(Search& search, Explorer& explorer, Dice& dice)
      : search_(search), explorer_(explorer), dice_(dice) {}

  // From a promising state, at random, for as long as that finds something new.
  void burst();
  // The same for far longer, and whether or not anything but code is new. That gets through a
  // title's timer, or to the end of a game and the next.
  void roam();
  // From the start, at random, for as long as a script may be. It learns nothing.
  void play_blindly();
  // From the start.
  void replay(const Moves& moves);

 private:
  Explorer::Start at_root();
  // With one manner after another.
  void play_while(const Repertoire& repertoire, Aim aim, const std::function<bool()>& goes_on);

  Search& search_;
  Explorer& explorer_;
  Dice& dice_;
};

}  // namespace latchtrace::hunt
