// intuition.library's images, borders and texts. Each is a chain, drawn at d0 and d1 in a0.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/surface.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace image {
enum : Address { Left = 0, Top = 2, Width = 4, Height = 6, Depth = 8, Data = 10, Picked = 14,
                 OthersSet = 15, Next = 16 };
}
namespace border { enum : Address { Left = 0, Top = 2, Pens = 4, Count = 7, Points = 8, Next = 12 }; }
// clang-format on

// The planes that it picks get its data in turn.
void draw_images(System& os) {
  Surface surface = Surface::of_rast_port(os, os.a(0));
  for (const Address at : os.chain(os.a(1), image::Next)) {
    if (os.signed_word(at + image::Depth) < 0) os.refuse("intuition.library's image classes");
    const Box box{os.signed_d(0) + os.signed_word(at + image::Left),
                  os.signed_d(1) + os.signed_word(at + image::Top),
                  os.signed_word(at + image::Width), os.signed_word(at + image::Height)};
    const Box seen = box.within(surface.bounds());
    const int row_size = (box.width + 15) / 16 * 2;
    Address data = os.longword(at + image::Data);
    std::vector<Stencil> planes;
    for (unsigned plane = 0; plane < surface.depth(); ++plane) {
      const bool is_picked = (os.byte(at + image::Picked) >> plane & 1U) != 0;
      const bool is_set = (os.byte(at + image::OthersSet) >> plane & 1U) != 0;
      const Address filled = is_set ? set_plane : clear_plane;
      planes.emplace_back(os, is_picked ? data : filled, row_size,
                          Box{seen.x - box.x, seen.y - box.y, seen.width, seen.height});
      if (is_picked) data += row_size * box.height;
    }
    surface.paint(seen, [&](unsigned plane, int x, int y, bool) {
      return planes[plane].at(x - seen.x, y - seen.y);
    });
  }
  surface.charge();
}

// Calls `draw` for each of the chain, with the RastPort's pens and mode as that has them at `pens`.
template <class Draw>
void with_own_pens(System& os, Address pens, Address next, Draw draw) {
  const Address port = os.a(0);
  const Bytes before = os.bytes(port, rast_port::Size);
  const int x = os.signed_d(0);
  const int y = os.signed_d(1);
  for (const Address at : os.chain(os.a(1), next)) {
    os.put_bytes(port + rast_port::Pen, os.bytes(at + pens, 2));
    os.put_byte(port + rast_port::Mode, os.byte(at + pens + 2));
    draw(port, at, x, y);
    os.put_bytes(port, before);
  }
}

void draw_borders(System& os) {
  with_own_pens(os, border::Pens, border::Next, [&](Address port, Address at, int x, int y) {
    x += os.signed_word(at + border::Left);
    y += os.signed_word(at + border::Top);
    const Address first = os.longword(at + border::Points);
    const auto count = static_cast<std::int8_t>(os.byte(at + border::Count));
    move_pen(os, port, x + os.signed_word(first), y + os.signed_word(first + 2));
    draw_lines(os, port, first + 4, count - 1, x, y);
  });
}

Address font_of_text(const System& os, Address at) {
  const Address wanted = os.longword(at + intuition_text::Font);
  return wanted != 0 ? loaded_font(os, wanted) : 0;
}

std::string letters_of_text(const System& os, Address at) {
  return os.text(os.longword(at + intuition_text::Letters));
}

void draw_texts(System& os) {
  using namespace intuition_text;
  with_own_pens(os, intuition_text::Pens, Next, [&](Address port, Address at, int x, int y) {
    set_font(os, port, font_of_text(os, at));
    move_pen(os, port, x + os.signed_word(at + Left),
             y + os.signed_word(at + Top) + os.word(port + rast_port::TextBaseline));
    draw_text(os, port, as_bytes(letters_of_text(os, at)));
  });
}

std::uint32_t measure_text(System& os) {
  Address font = font_of_text(os, os.a(0));
  if (font == 0) font = os.longword(os.graphics + graphics_base::DefaultFont);
  return width_of_text(os, font, as_bytes(letters_of_text(os, os.a(0))));
}

constexpr Function image_table[] = {
    {"DrawImage", draw_images, stub::takes_time},
    {"DrawBorder", draw_borders, stub::takes_time},
    {"PrintIText", draw_texts, stub::takes_time},
    {"IntuiTextLength", gives<measure_text>},
};

}  // namespace

std::span<const Function> image_functions() { return image_table; }

}  // namespace latchtrace::a500
