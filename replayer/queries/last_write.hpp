#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/write_log.hpp"
#include "replayer/place.hpp"

namespace latchtrace {

struct PlacedWrite : Write {
  Space space = Space::Memory;
  Place place;       // before the step that wrote or was under way; of a blit, at its start
  std::string text;  // the instruction's disassembly
};

// The last write into `range` before `before`. A range of chip registers means the RAM under them
// only if the chips were never written. What a line or an unfinished blit wrote comes from a
// replay, which is all that `roms` are for.
std::optional<PlacedWrite> last_write(const Trace& trace, AddressRange range, const Place& before,
                                      const std::vector<std::string>& roms = {});

}  // namespace latchtrace
