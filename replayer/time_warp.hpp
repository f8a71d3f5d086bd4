#pragma once

// Puts one run's stores on another run's clock.

#include "replayer/film.hpp"

namespace latchtrace {

// What `own` would have shown in its frame, had its main program drawn when that of `theirs` did.
// The stores keep their values and their order, and none moves by `farthest` clocks or more. Raster
// effects and the work of handlers stay where they are. So many frames before these, `past`,
// correspond too. Nothing if the two make no store in common.
std::optional<Picture> on_clock_of(Film& own, std::uint64_t frame, Film& theirs,
                                   std::uint64_t their_frame, std::uint64_t past, Cycle farthest);

}  // namespace latchtrace
