#pragma once

// The chip registers that explanations name. Of a row of them, the first.

#include "base/basics.hpp"

namespace latchtrace {

namespace vic {
inline constexpr Address sprite_x = 0xd000, sprite_y = 0xd001, sprite_x_high = 0xd010;
inline constexpr Address control1 = 0xd011, sprite_enable = 0xd015, control2 = 0xd016;
inline constexpr Address tall_sprites = 0xd017, memory_layout = 0xd018, sprites_behind = 0xd01b;
inline constexpr Address multicolour_sprites = 0xd01c, wide_sprites = 0xd01d;
inline constexpr Address border = 0xd020, background = 0xd021;
inline constexpr Address shared_sprite_colour = 0xd025, sprite_colour = 0xd027;
inline constexpr Address bank_port = 0xdd00;
inline constexpr AddressRange colour_ram{0xd800, 0xdbff};

inline constexpr std::uint16_t scroll_bits = 0x07, wide_window = 0x08, colour_bits = 0x0f;
inline constexpr std::uint16_t display_on = 0x10, bitmap_mode = 0x20, extended_colour = 0x40;
inline constexpr std::uint16_t multicolour = 0x10, bank_bits = 0x03;
}  // namespace vic

namespace amiga {
inline constexpr Address dmaconr = 0xdff002, intreqr = 0xdff01e;
inline constexpr Address bltcon0 = 0xdff040, bltcon1 = 0xdff042, bltafwm = 0xdff044;
inline constexpr Address bltalwm = 0xdff046, bltcpt = 0xdff048, bltsize = 0xdff058;
inline constexpr Address bltcmod = 0xdff060, bltcdat = 0xdff070, bltadat = 0xdff074;
inline constexpr Address cop1lc = 0xdff080, cop2lc = 0xdff084, copjmp2 = 0xdff08a;
inline constexpr Address diwstrt = 0xdff08e, diwstop = 0xdff090;
inline constexpr Address ddfstrt = 0xdff092, ddfstop = 0xdff094;
inline constexpr Address dmacon = 0xdff096, intena = 0xdff09a, adkcon = 0xdff09e;
inline constexpr Address audlc = 0xdff0a0, audlen = 0xdff0a4;
inline constexpr Address bplpt = 0xdff0e0, bplcon0 = 0xdff100, bplcon1 = 0xdff102;
inline constexpr Address bplcon2 = 0xdff104, bplmod = 0xdff108;
inline constexpr Address sprpt = 0xdff120, sprpos = 0xdff140, color = 0xdff180;

inline constexpr std::uint16_t set_bits = 0x8000, dma_switches = 0x07ff;
inline constexpr std::uint16_t master_dma = 0x200, bitplane_dma = 0x100, copper_dma = 0x80;
inline constexpr std::uint16_t blitter_dma = 0x40, sprite_dma = 0x20;
inline constexpr std::uint16_t pointer_high_bits = 0x1f, pointer_low_bits = 0xfffe;
inline constexpr std::uint16_t modulo_bits = 0xfffe;
// By its high word. A line's error term in BLTAPT is no address, and may be negative.
constexpr bool lies_outside_chip_ram(std::uint32_t pointer_high, std::size_t chip_ram_size) {
  return pointer_high <= 0xff && (pointer_high << 16U) >= chip_ram_size;
}
}  // namespace amiga

}  // namespace latchtrace
