#pragma once

#include <functional>

#include "recorder/live/moves.hpp"

namespace latchtrace::hunt {

struct Shortening {
  // How many frames of these moves it takes to show the find, if they do.
  std::function<std::optional<std::uint64_t>(const Moves&)> shows;
  std::function<bool()> may_go_on;
  // For the start of each move and for the end, a number that is the same where the player is back
  // at one place. May be empty.
  std::vector<std::uint64_t> situations;
};

// Leaves out detours, devices, stretches of time and single switches, for as long as it still
// shows.
Moves shortened(const Moves& moves, const Shortening& shortening);

}  // namespace latchtrace::hunt
