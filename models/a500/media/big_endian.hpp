#pragma once

#include <string_view>

#include "base/text.hpp"

namespace latchtrace::a500 {

// The caller has checked the bounds.
constexpr std::uint32_t longword_at(ByteView bytes, std::size_t offset) {
  std::uint32_t value = 0;
  for (const std::uint8_t byte : bytes.subspan(offset, 4)) value = (value << 8U) | byte;
  return value;
}

constexpr void put_longword(std::span<std::uint8_t> bytes, std::size_t offset,
                            std::uint32_t value) {
  for (unsigned byte = 0; byte < 4; ++byte) bytes[offset + byte] = value >> (24 - 8 * byte);
}

}  // namespace latchtrace::a500
