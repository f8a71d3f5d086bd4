// The fonts of graphics.library and diskfont.library, from which programs take the letters.

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/stand_in_font.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace text_font {
enum : Address { Height = 20, Flags = 23, Width = 24, Baseline = 26, BoldSmear = 28, First = 32,
                 Last = 33, Glyphs = 34, RowSize = 38, Places = 40, Size = 52 };
}
// clang-format on
constexpr std::string_view system_font_name = "topaz.font";

// a0 is a TextAttr: a name and a height.
std::string font_name_asked(const System& os) { return lower_case(os.text(os.longword(os.a(0)))); }
std::uint16_t font_height_asked(const System& os) { return os.word(os.a(0) + 4); }

Address loaded_font(const System& os) {
  for (const Address font : os.nodes(os.graphics + graphics_base::Fonts)) {
    const bool has_name =
        lower_case(os.text(os.longword(font + node::Name))) == font_name_asked(os);
    if (has_name && os.word(font + text_font::Height) == font_height_asked(os)) return font;
  }
  return 0;
}

// The system would make do with a font of another height.
std::uint32_t open_font(System& os) {
  const Address font = loaded_font(os);
  if (font == 0 && font_name_asked(os) == system_font_name)
    os.refuse(fmt::format("topaz.font with {} rows", font_height_asked(os)));
  if (font == os.longword(os.graphics + graphics_base::DefaultFont))
    os.shortfalls.note_stand_in(system_font_name, "whose letters have other shapes without --rom");
  return font;
}

// A font's file is an executable with the TextFont near its start.
std::uint32_t open_disk_font(System& os) {
  constexpr Address font_in_segment = 62;
  if (loaded_font(os) != 0) return open_font(os);
  const std::string name = font_name_asked(os);
  const std::string path = fmt::format("{}{}/{}", name.find(':') == name.npos ? "fonts:" : "",
                                       name.substr(0, name.rfind('.')), font_height_asked(os));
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

void set_font(System& os, Address rast_port, Address font) {
  enum : Address { Font = 52, Height = 58, Width = 60, Baseline = 62 };
  if (font == 0) return;
  os.put_longword(rast_port + Font, font);
  os.put_word(rast_port + Height, os.word(font + text_font::Height));
  os.put_word(rast_port + Width, os.word(font + text_font::Width));
  os.put_word(rast_port + Baseline, os.word(font + text_font::Baseline));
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

  const Address font =
      os.new_structure(text_font::Size + rows.size() + places.size(), spare_memory);
  for (const auto& [field, value] : {std::pair{text_font::Height, side},
                                     {text_font::Width, side},
                                     {text_font::Baseline, side - 2},
                                     {text_font::BoldSmear, 1},
                                     {text_font::RowSize, row_size}}) {
    os.put_word(font + field, value);
  }
  os.put_longword(font + node::Name, os.new_text(system_font_name, spare_memory));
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
