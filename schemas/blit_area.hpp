#pragma once

// Which memory a blit used, worked out from its registers.

#include <optional>

#include "schemas/events.hpp"

namespace latchtrace {

enum class BlitChannel : std::uint8_t { A, B, C, D };

constexpr bool draws_line(const Blit& blit) { return (blit.control & 1U) != 0; }
// A size of 0 stands for the largest. A line's length stands in place of the rows.
constexpr std::uint32_t words_across(const Blit& blit) { return ((blit.size - 1) & 63U) + 1; }
constexpr std::uint32_t rows_down(const Blit& blit) {
  return (((blit.size >> 6U) - 1) & 1023U) + 1;
}

// Nothing if the channel made no access.
std::optional<AddressRange> blit_bounds(const Blit& blit, BlitChannel channel);

// Exact for an area. For a line, whether `range` lies where a line of that length could go.
bool blit_touches(const Blit& blit, BlitChannel channel, AddressRange range);

}  // namespace latchtrace
