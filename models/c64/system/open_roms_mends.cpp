#include "models/c64/system/open_roms_mends.hpp"

#include "base/text.hpp"
#include "isa/mos6510_opcodes.hpp"
#include "models/c64/system/kernal.hpp"

namespace latchtrace::c64 {
namespace {

// For CHR$(142) it would keep the bit of $D018 that it should clear, and clear the rest.
void choose_capitals(C64& /*machine*/, CpuRegisters& registers) {
  constexpr std::uint8_t lower_case_bit = 0x02;
  registers.a &= ~lower_case_bit;
  registers.pc += 2;
}

// With the carry set, it would print CHR$(224) and above as reversed punctuation.
void print_last_graphics(C64& /*machine*/, CpuRegisters& registers) {
  constexpr std::uint8_t last_character = 0xff;
  constexpr std::uint8_t pi = 0xde;
  registers.status &= ~mos6510::CarryBit;
  if (registers.a == last_character) registers.a = pi;
}

// It has the codes 97 to 122 for them, which print alike.
void type_shifted_letters(C64& /*machine*/, CpuRegisters& registers) {
  constexpr std::uint8_t shifted_a = 0xc1;
  if (registers.a >= 'a' && registers.a <= 'z') registers.a += shifted_a - 'a';
}

// It keeps the key only at $C5, and many games look at $CB.
void note_no_key(C64& machine, CpuRegisters& registers) {
  machine.store(kernal::held_key, Bytes{registers.a});
}

void note_key(C64& machine, CpuRegisters& registers) {
  machine.store(kernal::held_key, Bytes{registers.y});
}

// Its loop over the VIC-II's registers would leave every sprite black.
void set_colour_register(C64& /*machine*/, CpuRegisters& registers) {
  const std::size_t index = registers.x - kernal::border_colour % 0x100;
  registers.a = index < kernal::first_colours.size() ? kernal::first_colours[index] : 0;
}

void set_text_colour(C64& /*machine*/, CpuRegisters& registers) {
  registers.x = kernal::light_blue;
}

void set_border(C64& /*machine*/, CpuRegisters& registers) { registers.a = kernal::light_blue; }

void set_background(C64& /*machine*/, CpuRegisters& registers) {
  registers.a = kernal::first_colours[1];
}

}  // namespace

std::vector<Mend> find_mends(ByteView kernal_rom) {
  struct Place {
    Bytes before;
    Bytes from;
    decltype(Mend::apply) apply;
  };
  const Place places[] = {
      {{0xad, 0x18, 0xd0}, {0x29, 0x02, 0x8d, 0x18, 0xd0}, choose_capitals},
      {{0xc9, 0xe0}, {0xb0, 0x07, 0xc9, 0xc0, 0x90, 0x03, 0x29, 0x7f}, print_last_graphics},
      {{0xa4, 0xc6}, {0x99, 0x77, 0x02, 0xe6, 0xc6}, type_shifted_letters},
      {{0xa9, 0x40}, {0x85, 0xc5, 0x60}, note_no_key},
      {{0xf0, 0x1f}, {0x84, 0xc5}, note_key},
      {{0xa2, 0x2e}, {0x9d, 0x00, 0xd0, 0xca}, set_colour_register},
      {{0xa9, 0x06}, {0x8d, 0x20, 0xd0, 0x8d, 0x21, 0xd0}, set_border},
      {{0xa9, 0x06, 0x8d, 0x20, 0xd0}, {0x8d, 0x21, 0xd0}, set_background},
      {{0xa2, 0x01}, {0x8e, 0x86, 0x02}, set_text_colour},
  };
  std::vector<Mend> mends;
  for (const auto& [before, from, apply] : places) {
    const std::size_t at =
        as_text(kernal_rom).find(std::string(as_text(before)).append(as_text(from)));
    if (at != std::string_view::npos)
      mends.push_back({static_cast<Address>(kernal::rom_start + at + before.size()), apply});
  }
  return mends;
}

}  // namespace latchtrace::c64
