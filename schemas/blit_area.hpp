#pragma once

// Which memory a blit used, worked out from its registers.

#include <optional>

#include "schemas/events.hpp"

namespace latchtrace {

enum class BlitChannel : std::uint8_t { A, B, C, D };

// Nothing if the channel made no access.
std::optional<AddressRange> blit_bounds(const Blit& blit, BlitChannel channel);

// Exact for an area. For a line, whether `range` lies where a line of that length could go.
bool blit_touches(const Blit& blit, BlitChannel channel, AddressRange range);

}  // namespace latchtrace
