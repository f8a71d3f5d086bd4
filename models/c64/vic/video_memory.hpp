#pragma once

#include <array>

#include "base/basics.hpp"

namespace latchtrace::c64 {

// The 16 KB that the VIC-II sees, and the colour RAM beside them.
struct VideoMemory {
  static constexpr unsigned size = 0x4000;
  static constexpr unsigned page_size = 0x1000;
  static constexpr unsigned no_page = size / page_size;
  static constexpr unsigned idle_address = 0x3fff;
  static constexpr unsigned extended_colour_mask = 0x39ff;  // that mode holds two lines low

  Address bank = 0;  // where the CPU sees it
  std::array<const std::uint8_t*, size / page_size> pages{};
  const std::uint8_t* colours = nullptr;
  unsigned rom_page = no_page;  // shows the character ROM
  bool rom_is_stand_in = false;
  const std::uint8_t* rom_for_pictures = nullptr;  // the same on every host
  const std::uint8_t* rom_for_people = nullptr;

  // Valid to the end of its page.
  [[nodiscard]] const std::uint8_t* at(unsigned address) const {
    return pages[address / page_size] + address % page_size;
  }
  [[nodiscard]] std::uint8_t operator[](unsigned address) const { return *at(address); }
  [[nodiscard]] bool is_rom(unsigned address) const { return address / page_size == rom_page; }

  [[nodiscard]] VideoMemory with_rom(const std::uint8_t* rom) const {
    VideoMemory drawn = *this;
    if (rom_page != no_page) drawn.pages[rom_page] = rom;
    return drawn;
  }
};

// Every character ROM has the same two spaces and their two reversed forms.
constexpr bool is_universal_glyph(unsigned rom_offset) { return rom_offset / 8 % 0x40 == 0x20; }

}  // namespace latchtrace::c64
