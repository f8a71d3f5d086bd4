#pragma once

// A program hangs if it used to look at its input, and then never does again.

#include "workflows/hunt/search.hpp"

namespace latchtrace::hunt {

// Whether the run goes on for so many frames, with nothing held, and never looks.
bool ignores_input(const Search& search, LiveRun& run, std::uint32_t frames);

// If it hangs after these moves, the last frame in which it looked. It is given a minute, and then
// every control in turn. `run` is left in the hang.
std::optional<std::uint64_t> frame_of_hang(const Search& search, const Moves& moves, LiveRun& run);

}  // namespace latchtrace::hunt
