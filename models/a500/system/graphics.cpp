// graphics.library, as far as taking the display away from it goes.

#include "models/a500/system/copper_lists.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
// The first read is for the early Agnus, whose BBUSY is late.
constexpr std::uint16_t wait_blit_code[] = {
    0x0839, 0x0006, 0x00df, 0xf002,  //       btst #6,DMACONR
    0x0839, 0x0006, 0x00df, 0xf002,  // busy: btst #6,DMACONR
    0x66f6,                          //       bne.s busy
    0x4e75,                          //       rts
};

constexpr std::uint16_t beam_position_code[] = {
    0x2039, 0x00df, 0xf004,  // move.l VPOSR,d0
    0xe088,                  // lsr.l #8,d0
    0x0280, 0x0000, 0x01ff,  // andi.l #$1ff,d0
    0x4e75,                  // rts
};
// clang-format on

constexpr Function graphics_table[] = {
    {"LoadView", [](System& os) { load_view(os, os.a(1)); }},
    {"WaitTOF", [](System& os) { await_frames(os, 1); }, stub::waits},
    {"WaitBlit", nullptr, wait_blit_code},
    {"VBeamPos", nullptr, beam_position_code},
    {"OwnBlitter"},
    {"DisownBlitter"},
};

Address new_copper_list(System& os, const std::vector<std::uint32_t>& instructions) {
  const Address start = os.new_structure(4 * instructions.size(), Home::Chip);
  for (std::size_t n = 0; n < instructions.size(); ++n)
    os.put_longword(start + 4 * n, instructions[n]);
  return start;
}

// What COP1LC points to: it parks the sprites and goes on to the view's list in COP2LC.
Address new_start_list(System& os) {
  constexpr std::uint32_t wait_for_line_12 = 0x0c01fffe;
  os.no_sprite = os.new_structure(8, Home::Chip);
  std::vector<std::uint32_t> instructions{wait_for_line_12};
  for (Address pointer = chip_register::Spr0pt; pointer < chip_register::Spr0pt + 8 * 4;
       pointer += 4) {
    instructions.push_back(copper_move(pointer, os.no_sprite >> 16U));
    instructions.push_back(copper_move(pointer + 2, os.no_sprite));
  }
  instructions.push_back(copper_move(chip_register::Copjmp2, 0));
  instructions.push_back(copper_end);
  return new_copper_list(os, instructions);
}

void write_chip_pointer(System& os, Address chip, Address value) {
  os.machine().write_chip(chip, value >> 16U);
  os.machine().write_chip(chip + 2, value);
}

}  // namespace

std::span<const Function> graphics_functions() { return graphics_table; }

void load_view(System& os, Address shown) {
  const bool has_list = shown != 0 && os.longword(shown + view::LongFrameList) != 0;
  const Address lists = os.longword((has_list ? shown : os.blank_view) + view::LongFrameList);
  const Address start = os.longword(lists + copper_list::Start);
  os.put_longword(os.graphics + graphics_base::ActiveView, shown);
  os.put_longword(os.graphics + graphics_base::LongFrameList, start);
  os.put_longword(os.graphics + graphics_base::ShortFrameList, start);
}

void set_up_graphics(System& os) {
  enum DisplayFlag : std::uint16_t { Ntsc = 1, Pal = 4 };
  os.graphics = os.base_of("graphics.library", graphics_base::Size);
  os.put_word(os.graphics + graphics_base::DisplayFlags, os.is_ntsc() ? Ntsc : Pal);
  os.put_word(os.graphics + graphics_base::DisplayRows, os.is_ntsc() ? 200 : 256);
  os.put_word(os.graphics + graphics_base::DisplayColumns, 640);

  const Address blank =
      new_copper_list(os, {copper_move(chip_register::Bplcon0, no_planes), copper_end});
  const Address lists = os.new_structure(copper_list::Size);
  os.put_longword(lists + copper_list::Start, blank);
  os.blank_view = os.new_structure(view::Size);
  os.put_longword(os.blank_view + view::LongFrameList, lists);
  load_view(os, os.blank_view);

  const Address start = new_start_list(os);
  os.put_longword(os.graphics + graphics_base::CopperStart, start);
  write_chip_pointer(os, chip_register::Cop1lc, start);
  write_chip_pointer(os, chip_register::Cop2lc, blank);
  os.machine().write_chip(chip_register::Copjmp1, 0);
}

}  // namespace latchtrace::a500
