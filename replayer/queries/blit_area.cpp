#include "replayer/queries/blit_area.hpp"

#include <cstdlib>

namespace latchtrace {

namespace {

struct BlitPointer {
  std::int64_t address;
  std::int64_t modulo;
};

// The Blitter ignores the lowest bit of both.
BlitPointer pointer_of(const Blit& blit, BlitChannel channel) {
  const Address addresses[] = {blit.a, blit.b, blit.c, blit.d};
  const std::uint32_t modulos[] = {blit.modulos_ab >> 16U, blit.modulos_ab, blit.modulos_cd >> 16U,
                                   blit.modulos_cd};
  const auto index = static_cast<std::size_t>(channel);
  return {addresses[index] & ~1U, static_cast<std::int16_t>(modulos[index] & ~1U)};
}

bool reaches_into(std::int64_t first, std::int64_t last, AddressRange range) {
  return first <= range.last && range.first <= last;
}

// A line's first pixel goes to D's pointer, and the rest to wherever C has just read.
bool line_may_touch(const Blit& blit, BlitChannel channel, AddressRange range) {
  if (channel < BlitChannel::C || !uses(blit, BlitChannel::C)) return false;
  const auto [start, modulo] = pointer_of(blit, BlitChannel::C);
  const std::int64_t reach = height_of(blit) * std::abs(modulo) + height_of(blit) / 8 + 2;
  return reaches_into(start - reach, start + reach + 1, range) ||
         (channel == BlitChannel::D && reaches_into(blit.d, blit.d + 1, range));
}

}  // namespace

bool may_touch(const Blit& blit, BlitChannel channel, AddressRange range) {
  if (draws_line(blit)) return line_may_touch(blit, channel, range);
  if (!uses(blit, channel)) return false;
  const bool descends = (blit.control & 2U) != 0;
  const std::int64_t width = 2 * std::int64_t{width_in_words(blit)};
  const auto [start, modulo] = pointer_of(blit, channel);
  for (std::int64_t row = 0; row < height_of(blit); ++row) {
    const std::int64_t passed = row * (width + modulo);
    const std::int64_t first = descends ? start - passed - width + 2 : start + passed;
    if (reaches_into(first, first + width - 1, range)) return true;
  }
  return false;
}

}  // namespace latchtrace
