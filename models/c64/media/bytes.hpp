#pragma once

#include <string_view>

#include "base/text.hpp"

namespace latchtrace::c64 {

// The caller has checked the bounds.
inline std::uint16_t word_at(ByteView bytes, std::size_t at) {
  return bytes[at] | (bytes[at + 1] << 8U);
}

inline std::uint32_t long_word_at(ByteView bytes, std::size_t at) {
  return word_at(bytes, at) | (std::uint32_t{word_at(bytes, at + 2)} << 16U);
}

inline Bytes word_bytes(std::uint16_t word) {
  return {static_cast<std::uint8_t>(word), static_cast<std::uint8_t>(word >> 8U)};
}

}  // namespace latchtrace::c64
