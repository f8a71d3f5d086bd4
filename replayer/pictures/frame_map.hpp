#pragma once

#include <string>
#include <vector>

#include "schemas/trace.hpp"

namespace latchtrace {

// An SVG picture of one frame, a row for each raster line and a column for each cycle or colour
// clock: DMA, interrupt handlers, register accesses and collisions, each mark with a tooltip.
// DMA comes from a replay, with `roms`, and is left out for another emulator's trace.
std::string frame_map(const Trace& trace, std::uint64_t frame,
                      const std::vector<std::string>& roms);

}  // namespace latchtrace
