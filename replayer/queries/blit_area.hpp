#pragma once

#include "schemas/events.hpp"

namespace latchtrace {

enum class BlitChannel : std::uint8_t { A, B, C, D };

constexpr std::uint32_t width_in_words(const Blit& blit) { return ((blit.size - 1) & 63U) + 1; }
constexpr std::uint32_t height_of(const Blit& blit) {
  return (((blit.size >> 6U) - 1) & 1023U) + 1;
}
constexpr bool draws_line(const Blit& blit) { return (blit.control & 1U) != 0; }
constexpr bool uses(const Blit& blit, BlitChannel channel) {
  constexpr unsigned use_a = 27;
  return ((blit.control >> (use_a - static_cast<unsigned>(channel))) & 1U) != 0;
}

// Exact for an area. For a line, whether it would in any direction.
bool may_touch(const Blit& blit, BlitChannel channel, AddressRange range);

}  // namespace latchtrace
