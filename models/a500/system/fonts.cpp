// The fonts of graphics.library and diskfont.library, from which programs take the letters.

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/stand_in_font.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::string_view system_font_name = "topaz.font";

// Of a TextAttr.
std::string font_name_in(const System& os, Address wanted) {
  return lower_case(os.text(os.longword(wanted)));
}
std::uint16_t font_height_in(const System& os, Address wanted) { return os.word(wanted + 4); }

// The system would make do with a font of another height.
std::uint32_t open_font(System& os) {
  const Address font = loaded_font(os, os.a(0));
  if (font == 0 && font_name_in(os, os.a(0)) == system_font_name)
    os.refuse(fmt::format("topaz.font with {} rows", font_height_in(os, os.a(0))));
  note_font(os, font);
  return font;
}

// A font's file is an executable with the TextFont near its start.
std::uint32_t open_disk_font(System& os) {
  constexpr Address font_in_segment = 62;
  if (loaded_font(os, os.a(0)) != 0) return open_font(os);
  const std::string name = font_name_in(os, os.a(0));
  const std::string path =
      fmt::format("{}{}/{}", name.find(':') == name.npos ? "fonts:" : "",
                  name.substr(0, name.rfind('.')), font_height_in(os, os.a(0)));
  const auto file = wanted_entry(os, path);
  const std::uint32_t segment = file ? load_file(os, *file) : 0;
  if (segment == 0) return open_font(os);
  const Address font = from_bptr(segment) + font_in_segment;
  os.put_longword(font + node::Name, os.new_text(name));
  os.append(os.graphics + graphics_base::Fonts, font);
  return font;
}

constexpr Function font_table[] = {
    {"OpenFont", gives<open_font>},
    {"OpenDiskFont", gives<open_disk_font>},
    {"CloseFont"},
    {"SetFont", [](System& os) { set_font(os, os.a(1), os.a(0)); }},
};

}  // namespace

std::span<const Function> font_functions() { return font_table; }

Address loaded_font(const System& os, Address wanted) {
  for (const Address font : os.nodes(os.graphics + graphics_base::Fonts)) {
    if (lower_case(os.text(os.longword(font + node::Name))) == font_name_in(os, wanted) &&
        os.word(font + text_font::Height) == font_height_in(os, wanted))
      return font;
  }
  return 0;
}

void set_font(System& os, Address port, Address font) {
  if (font == 0) return;
  os.put_longword(port + rast_port::Font, font);
  os.put_word(port + rast_port::TextHeight, os.word(font + text_font::Height));
  os.put_word(port + rast_port::TextWidth, os.word(font + text_font::Width));
  os.put_word(port + rast_port::TextBaseline, os.word(font + text_font::Baseline));
}

void note_font(System& os, Address font) {
  if (font == os.longword(os.graphics + graphics_base::DefaultFont))
    os.shortfalls.note_stand_in(system_font_name, "whose letters have other shapes without --rom");
}

// Its rows are as long as those of Kickstart's, which some programs take for granted.
void set_up_font(System& os) {
  constexpr unsigned side = 8;
  constexpr unsigned row_size = 192;
  constexpr unsigned last_glyph = std::size(stand_in_glyphs) - 1;
  constexpr unsigned place_count = 256 - ' ' + 1;
  constexpr std::uint8_t designed_rom_font = 0x41;
  Bytes rows(side * row_size);
  for (unsigned n = 0; n < rows.size(); ++n) {
    rows[n] =
        stand_in_glyphs[std::min(n % row_size, last_glyph)] >> (side * (side - 1 - n / row_size));
  }
  Bytes places(4 * place_count);
  for (unsigned n = 0; n < place_count; ++n)
    put_longword(places, 4 * n, side * std::min(n, last_glyph) << 16U | side);

  const Address font = os.new_structure(text_font::Size + rows.size() + places.size(), Home::Spare);
  for (const auto& [field, value] : {std::pair{text_font::Height, side},
                                     {text_font::Width, side},
                                     {text_font::Baseline, side - 2},
                                     {text_font::BoldSmear, 1},
                                     {text_font::RowSize, row_size}}) {
    os.put_word(font + field, value);
  }
  os.put_longword(font + node::Name, os.new_text(system_font_name, Home::Spare));
  os.put_byte(font + text_font::Flags, designed_rom_font);
  os.put_byte(font + text_font::First, ' ');
  os.put_byte(font + text_font::Last, 255);
  const Address glyphs = font + text_font::Size;
  os.put_longword(font + text_font::Glyphs, glyphs);
  os.put_bytes(glyphs, rows);
  os.put_longword(font + text_font::Places, glyphs + rows.size());
  os.put_bytes(glyphs + rows.size(), places);
  os.new_list(os.graphics + graphics_base::Fonts);
  os.append(os.graphics + graphics_base::Fonts, font);
  os.put_longword(os.graphics + graphics_base::DefaultFont, font);
}

}  // namespace latchtrace::a500
