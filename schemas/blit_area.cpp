#include "schemas/blit_area.hpp"

#include <array>
#include <cstdlib>

namespace latchtrace {

namespace {

constexpr std::uint32_t descending = 2;
constexpr std::int64_t last_chip_address = 0x1fffff;

// `rows` runs of `width` bytes, of which the first begins at `first`.
struct BlitRows {
  std::int64_t first = 0;
  std::int64_t width = 0;
  std::int64_t rows = 0;
  std::int64_t stride = 0;
};

std::optional<BlitRows> rows_of(const Blit& blit, BlitChannel channel) {
  const auto index = static_cast<unsigned>(channel);
  const auto is_on = [&](unsigned which) { return (blit.control & (0x08000000U >> which)) != 0; };
  const auto modulo_of = [&](unsigned which) -> std::int64_t {
    const std::uint32_t pair = which < 2 ? blit.modulos_ab : blit.modulos_cd;
    return static_cast<std::int16_t>((which % 2 == 0 ? pair >> 16U : pair) & 0xfffeU);
  };
  const std::int64_t height = rows_down(blit);
  const std::int64_t width = 2 * words_across(blit);
  const std::int64_t start = std::array{blit.a, blit.b, blit.c, blit.d}[index] & 0x1ffffeU;

  // A line is read and written through C's pointer, but for the first write, which goes to D's.
  if (draws_line(blit)) {
    if (channel < BlitChannel::C || !is_on(2)) return std::nullopt;
    const std::int64_t reach = height * std::abs(modulo_of(2)) + height / 8 + 2;
    const std::int64_t first = std::min<std::int64_t>(start, blit.c - reach);
    return BlitRows{first, std::max<std::int64_t>(start + 2, blit.c + reach) - first, 1, 0};
  }
  if (!is_on(index)) return std::nullopt;
  const std::int64_t stride = width + modulo_of(index);
  if ((blit.control & descending) != 0) return BlitRows{start + 2 - width, width, height, -stride};
  return BlitRows{start, width, height, stride};
}

}  // namespace

std::optional<AddressRange> blit_bounds(const Blit& blit, BlitChannel channel) {
  const std::optional<BlitRows> area = rows_of(blit, channel);
  if (!area) return std::nullopt;
  const std::int64_t last_row = area->first + (area->rows - 1) * area->stride;
  const auto in_chip_ram = [](std::int64_t address) {
    return static_cast<Address>(std::clamp<std::int64_t>(address, 0, last_chip_address));
  };
  return AddressRange{in_chip_ram(std::min(area->first, last_row)),
                      in_chip_ram(std::max(area->first, last_row) + area->width - 1)};
}

bool blit_touches(const Blit& blit, BlitChannel channel, AddressRange range) {
  const std::optional<BlitRows> area = rows_of(blit, channel);
  if (!area || !blit_bounds(blit, channel)->overlaps(range)) return false;
  for (std::int64_t row = 0; row < area->rows; ++row) {
    const std::int64_t first = area->first + row * area->stride;
    if (first <= range.last && range.first < first + area->width) return true;
  }
  return false;
}

}  // namespace latchtrace
