// graphics.library's pixels, lines, boxes, text and blits.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/pens.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

// Where a blit goes.
Box box_passed(const System& os) {
  return {os.signed_d(2), os.signed_d(3), os.signed_d(4), os.signed_d(5)};
}

bool is_inside(const Surface& surface, const Box& point) {
  return !point.within(surface.bounds()).is_empty();
}

std::uint32_t read_pixel(System& os) {
  const Surface surface = Surface::of_rast_port(os, os.a(1));
  const Box point{os.signed_d(0), os.signed_d(1), 1, 1};
  if (!is_inside(surface, point)) return ~0U;
  std::uint32_t pen = 0;
  for (unsigned bit = 0; const Stencil& plane : surface.copy_of(point))
    pen |= (plane.at(0, 0) ? 1U : 0U) << bit++;
  return pen;
}

void write_pixel(System& os) {
  Pens pens(os, os.a(1));
  pens.plot(os.signed_d(0), os.signed_d(1), true);
  os.give(is_inside(pens.surface, {os.signed_d(0), os.signed_d(1), 1, 1}) ? 0 : ~0U);
  pens.surface.charge();
}

// From the pen's place, which then is the line's end.
void draw_to(System& os, Address port, Pens& pens, int end_x, int end_y) {
  const std::uint16_t pattern = os.word(port + rast_port::LinePattern);
  unsigned bit = os.byte(port + rast_port::LinePatternBit) + 1;
  walk_line(os.signed_word(port + rast_port::X), os.signed_word(port + rast_port::Y), end_x, end_y,
            [&](int x, int y) { pens.plot(x, y, (pattern >> (--bit % 16) & 1U) != 0); });
  os.put_byte(port + rast_port::LinePatternBit, bit % 16);
  os.put_word(port + rast_port::X, end_x);
  os.put_word(port + rast_port::Y, end_y);
}

void draw_line(System& os) {
  Pens pens(os, os.a(1));
  draw_to(os, os.a(1), pens, os.signed_d(0), os.signed_d(1));
  pens.surface.charge();
}

void fill_box(System& os, Address mask) {
  Pens pens(os, os.a(1));
  const Box box = Box::of_corners(os, 0);
  const Stencil stencil(os, mask, os.signed_d(4),
                        mask != 0 ? Box{0, 0, box.width, box.height} : Box{});
  pens.fill(box, [&](int x, int y) { return mask == 0 || stencil.at(x - box.x, y - box.y); });
  pens.surface.charge();
}

void fill_raster(System& os) {
  Surface surface = Surface::of_rast_port(os, os.a(1));
  const std::uint32_t pen = os.d(0);
  surface.paint(surface.bounds(),
                [&](unsigned plane, int, int, bool) { return (pen >> plane & 1U) != 0; });
  surface.charge();
}

void draw_template(System& os) {
  Pens pens(os, os.a(1));
  const Box box = box_passed(os);
  const Stencil shape(os, os.a(0), os.signed_d(1), {os.signed_d(0), 0, box.width, box.height});
  pens.surface.paint(box, [&](unsigned plane, int x, int y, bool old) {
    return pens.ink(plane, shape.at(x - box.x, y - box.y), old);
  });
  pens.surface.charge();
}

// By convention, these two ask for the source and for its inverse.
constexpr std::uint8_t minterms_under_mask(std::uint8_t asked) {
  if (asked == 0xe0) return 0xc0;
  return asked == 0x20 ? 0x30 : asked;
}

// In the Blitter's terms, which d6 is in, A is the mask, B the source and C the target. Gives the
// number of planes.
unsigned blit(System& os, const Surface& source, Surface target, Address mask) {
  const Box whole = box_passed(os);
  const int right = whole.x - os.signed_d(0);
  const int down = whole.y - os.signed_d(1);
  const Box& held = source.bounds();
  const Box box = whole.within(target.bounds())
                      .within({held.x + right, held.y + down, held.width, held.height});
  const Box from{box.x - right, box.y - down, box.width, box.height};
  const Stencil stencil(os, mask, source.row_size(), from);
  const std::vector<Stencil> planes = source.copy_of(from);
  const std::uint32_t minterms = mask != 0 ? minterms_under_mask(os.d(6)) : os.d(6);
  target.paint(box, [&](unsigned plane, int x, int y, bool old) {
    if (plane >= planes.size() || (mask != 0 && !stencil.at(x - box.x, y - box.y))) return old;
    const unsigned term = 4U + (planes[plane].at(x - box.x, y - box.y) ? 2 : 0) + (old ? 1 : 0);
    return (minterms >> term & 1U) != 0;
  });
  target.charge();
  return std::min(source.depth(), target.depth());
}

template <bool HasMask>
void blit_to_rast_port(System& os) {
  blit(os, {os, os.a(0)}, Surface::of_rast_port(os, os.a(1)), HasMask ? os.a(2) : 0);
  os.give(1);
}

// What is uncovered gets the background pen.
void scroll_raster(System& os) {
  Surface surface = Surface::of_rast_port(os, os.a(1));
  const Box box = Box::of_corners(os, 2).within(surface.bounds());
  const std::vector<Stencil> planes = surface.copy_of(box);
  const int left = os.signed_d(0) - box.x;
  const int up = os.signed_d(1) - box.y;
  const std::uint8_t pen = os.byte(os.a(1) + rast_port::BackPen);
  surface.paint(box, [&](unsigned plane, int x, int y, bool) {
    const bool is_kept =
        x + left >= 0 && x + left < box.width && y + up >= 0 && y + up < box.height;
    return is_kept ? planes[plane].at(x + left, y + up) : (pen >> plane & 1U) != 0;
  });
  surface.charge();
}

struct Letter {
  int x;  // from the start of the text
  Box glyph;
};

// A last one without a glyph marks the end.
std::vector<Letter> lay_out_text(const System& os, Address font, int spacing, ByteView text) {
  const unsigned first = os.byte(font + text_font::First);
  const unsigned last = os.byte(font + text_font::Last);
  std::vector<Letter> letters;
  int x = 0;
  for (const std::uint8_t code : text) {
    const unsigned index = (code < first || code > last ? last + 1 : code) - first;
    const auto from_table = [&](Address field, int otherwise) {
      const Address table = os.longword(font + field);
      return table != 0 ? os.signed_word(table + 2 * index) : otherwise;
    };
    const Address place = os.longword(font + text_font::Places) + 4 * index;
    x = static_cast<std::int16_t>(x + from_table(text_font::Kerning, 0));
    letters.push_back(
        {x, {os.word(place), 0, os.word(place + 2), os.word(font + text_font::Height)}});
    x += from_table(text_font::Advances, os.word(font + text_font::Width)) + spacing;
  }
  letters.push_back({x, {}});
  return letters;
}

std::vector<Letter> lay_out_in(const System& os, Address port, ByteView text) {
  return lay_out_text(os, os.longword(port + rast_port::Font),
                      os.signed_word(port + rast_port::TextSpacing), text);
}

Bytes text_passed(const System& os) { return os.bytes(os.a(0), std::max(os.signed_d(0), 0)); }

constexpr Function drawing_table[] = {
    {"ReadPixel", gives<read_pixel>},
    {"WritePixel", write_pixel, stub::takes_time},
    {"Draw", draw_line, stub::takes_time},
    {"PolyDraw", [](System& os) { draw_lines(os, os.a(1), os.a(0), os.signed_d(0)); },
     stub::takes_time},
    {"RectFill", [](System& os) { fill_box(os, 0); }, stub::takes_time},
    {"BltPattern", [](System& os) { fill_box(os, os.a(0)); }, stub::takes_time},
    {"SetRast", fill_raster, stub::takes_time},
    {"ScrollRaster", scroll_raster, stub::takes_time},
    {"BltTemplate", draw_template, stub::takes_time},
    {"BltBitMap",
     [](System& os) {
       os.give(blit(os, {os, os.a(0)}, Surface(os, os.a(1), os.d(7)), 0));
     },
     stub::takes_time},
    {"BltBitMapRastPort", blit_to_rast_port<false>, stub::takes_time},
    {"BltMaskBitMapRastPort", blit_to_rast_port<true>, stub::takes_time},
    {"ClipBlit",
     [](System& os) {
       blit(os, Surface::of_rast_port(os, os.a(0)), Surface::of_rast_port(os, os.a(1)), 0);
     },
     stub::takes_time},
    {"Text", [](System& os) { draw_text(os, os.a(1), text_passed(os)); }, stub::takes_time},
    {"TextLength", [](System& os) { os.give(lay_out_in(os, os.a(1), text_passed(os)).back().x); }},
};

}  // namespace

std::span<const Function> drawing_functions() { return drawing_table; }

void draw_lines(System& os, Address port, Address points, int count, int x, int y) {
  Pens pens(os, port);
  for (int n = 0; n < count; ++n, points += 4)
    draw_to(os, port, pens, x + os.signed_word(points), y + os.signed_word(points + 2));
  pens.surface.charge();
}

int width_of_text(const System& os, Address font, ByteView text) {
  return lay_out_text(os, font, 0, text).back().x;
}

void draw_text(System& os, Address port, ByteView text) {
  const Address font = os.longword(port + rast_port::Font);
  note_font(os, font);
  const std::vector<Letter> letters = lay_out_in(os, port, text);
  const Box whole{os.signed_word(port + rast_port::X),
                  os.signed_word(port + rast_port::Y) - os.word(font + text_font::Baseline),
                  letters.back().x, os.word(font + text_font::Height)};
  Pens pens(os, port);
  const Box box = whole.within(pens.surface.bounds());
  // Letters may overlap, so their points are gathered before any background is drawn.
  std::vector<bool> points(static_cast<std::size_t>(box.width) * box.height);
  for (const Letter& letter : letters) {
    const Box at{whole.x + letter.x, whole.y, letter.glyph.width, letter.glyph.height};
    const Box seen = at.within(box);
    if (seen.width == 0) continue;
    const Stencil glyph(os, os.longword(font + text_font::Glyphs),
                        os.word(font + text_font::RowSize), letter.glyph);
    for (int y = seen.y; y < seen.y + seen.height; ++y) {
      for (int x = seen.x; x < seen.x + seen.width; ++x) {
        if (glyph.at(x - at.x, y - at.y)) points[(y - box.y) * box.width + x - box.x] = true;
      }
    }
  }
  pens.surface.paint(box, [&](unsigned plane, int x, int y, bool old) {
    return pens.ink(plane, points[(y - box.y) * box.width + x - box.x], old);
  });
  os.put_word(port + rast_port::X, whole.x + whole.width);
  pens.surface.charge();
}

}  // namespace latchtrace::a500
