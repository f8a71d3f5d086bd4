#pragma once

#include "replayer/replay.hpp"

namespace latchtrace {

inline constexpr std::uint64_t max_contact_sheet_pictures = 1024;

// Frames 0, `every`, 2 * `every` and so on that are whole before `end`, in rows, each under its
// number. Many pictures are shrunk, so the sheet's size is bounded. `replay` must draw.
Picture contact_sheet(const Trace& trace, Replay& replay, const Place& end, std::uint64_t every,
                      const Progress& progress = {});

}  // namespace latchtrace
