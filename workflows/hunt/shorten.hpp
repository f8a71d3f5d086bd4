#pragma once

#include <functional>

#include "recorder/live/moves.hpp"

namespace latchtrace::hunt {

struct Shortening {
  // How many frames of these moves it takes to show the find, if they do.
  std::function<std::optional<std::uint64_t>(const Moves&)> shows;
  std::function<bool()> may_go_on;
};

// Leaves out detours, devices, stretches of time and single switches, for as long as it still
// shows. `situations` may be empty. For the start of each move and for the end, it has a number
// that is the same where the player is back at one place.
Moves shortened(const Moves& moves, std::span<const std::uint64_t> situations,
                const Shortening& shortening);

// Leaves out lines of the script, until it needs each that is left.
Moves without_needless_lines(const Moves& moves, const Shortening& shortening);

}  // namespace latchtrace::hunt
