#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace latchtrace::c64 {

namespace vic_register {
enum : std::uint8_t {
  SpriteXHigh = 0x10,
  Control1,
  Raster,
  PenX,
  PenY,
  SpriteEnable,
  Control2,
  SpriteExpandY,
  Pointers,
  InterruptFlags,
  InterruptMask,
  SpritePriority,
  SpriteMulticolour,
  SpriteExpandX,
  SpriteCollisions,
  ForegroundCollisions,
  BorderColour,
  Background0,
  Background1,
  Background2,
  Background3,
  SpriteShared0,
  SpriteShared1,
  SpriteColour0,
  Count = 0x2f,
  Mirror = 0x40,
};
}  // namespace vic_register

namespace control1 {
enum : std::uint8_t {
  ScrollY = 0x07,
  Rows25 = 0x08,
  DisplayEnable = 0x10,
  Bitmap = 0x20,
  ExtendedColour = 0x40,
  RasterHigh = 0x80,
  Mode = Bitmap | ExtendedColour,
};
}
namespace control2 {
enum : std::uint8_t { ScrollX = 0x07, Columns40 = 0x08, Multicolour = 0x10 };
}

// The registers as they were written. Addresses are within the chip's 16 KB.
struct VicRegisters {
  std::array<std::uint8_t, vic_register::Mirror> values{};

  [[nodiscard]] std::uint8_t operator[](unsigned index) const { return values[index]; }
  [[nodiscard]] bool has1(std::uint8_t bit) const {
    return (values[vic_register::Control1] & bit) != 0;
  }
  [[nodiscard]] bool has2(std::uint8_t bit) const {
    return (values[vic_register::Control2] & bit) != 0;
  }
  [[nodiscard]] int scroll_x() const { return values[vic_register::Control2] & control2::ScrollX; }
  [[nodiscard]] int scroll_y() const { return values[vic_register::Control1] & control1::ScrollY; }
  [[nodiscard]] int compared_line() const {
    return values[vic_register::Raster] | (has1(control1::RasterHigh) ? 0x100 : 0);
  }
  [[nodiscard]] int sprite_x(int sprite) const {
    return values[2 * sprite] | (((values[vic_register::SpriteXHigh] >> sprite) & 1) << 8);
  }
  [[nodiscard]] std::uint8_t sprite_y(int sprite) const { return values[2 * sprite + 1]; }
  [[nodiscard]] unsigned screen() const { return (values[vic_register::Pointers] & 0xf0U) << 6U; }
  [[nodiscard]] unsigned characters() const {
    return (values[vic_register::Pointers] & 0x0eU) << 10U;
  }
  [[nodiscard]] unsigned bitmap() const { return (values[vic_register::Pointers] & 0x08U) << 10U; }
};

// Calls `visit` with the number of each sprite in a set, from sprite 0 up.
template <class Visit>
void for_each_sprite(unsigned sprites, Visit visit) {
  for (; sprites != 0; sprites &= sprites - 1) visit(std::countr_zero(sprites));
}

constexpr std::uint8_t sprite_bit(int sprite) { return 1U << sprite; }
constexpr bool has_sprite(unsigned sprites, int sprite) { return ((sprites >> sprite) & 1U) != 0; }

}  // namespace latchtrace::c64
