#pragma once

#include "schemas/blit_area.hpp"

namespace latchtrace {

inline constexpr std::uint32_t blit_descends = 0x02;
inline constexpr BlitChannel blit_sources[] = {BlitChannel::A, BlitChannel::B, BlitChannel::C};

// What a blit gave one of its channels.
struct ChannelSetup {
  bool is_on;
  Address start;
  std::uint16_t modulo;
  std::uint16_t data;
  int shift;
  unsigned place;  // among the registers, which go C, B, A, D
};

constexpr ChannelSetup setup_of(const Blit& blit, BlitChannel channel) {
  const auto high = [](std::uint32_t pair) { return static_cast<std::uint16_t>(pair >> 16U); };
  const auto low = [](std::uint32_t pair) { return static_cast<std::uint16_t>(pair); };
  const bool is_on = (blit.control & (0x08000000U >> static_cast<unsigned>(channel))) != 0;
  switch (channel) {
    case BlitChannel::A:
      return {is_on, blit.a, high(blit.modulos_ab), high(blit.data_ab), high(blit.control) >> 12,
              2};
    case BlitChannel::B:
      return {is_on, blit.b, low(blit.modulos_ab), low(blit.data_ab), low(blit.control) >> 12, 1};
    case BlitChannel::C:
      return {is_on, blit.c, high(blit.modulos_cd), low(blit.data_c), 0, 0};
    case BlitChannel::D:
      break;
  }
  return {is_on, blit.d, low(blit.modulos_cd), 0, 0, 3};
}

}  // namespace latchtrace
