// graphics.library's pixels, lines, boxes, text and blits.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/surface.hpp"

namespace latchtrace::a500 {
namespace {

// A RastPort, with its pens and drawing mode.
class Pens {
 public:
  Pens(System& os, Address port)
      : surface(Surface::of_rast_port(os, port)),
        front_(os.byte(port + rast_port::Pen)),
        back_(os.byte(port + rast_port::BackPen)),
        mode_(os.byte(port + rast_port::Mode)) {}

  // What becomes of a bit under a set or a clear point of a shape.
  [[nodiscard]] bool ink(unsigned plane, bool is_set, bool old) const {
    enum Mode : std::uint8_t { BothPens = 1, Complement = 2, Inverse = 4 };
    if ((mode_ & Inverse) != 0) is_set = !is_set;
    if ((mode_ & Complement) != 0) return old != is_set;
    if (!is_set && (mode_ & BothPens) == 0) return old;
    return ((is_set ? front_ : back_) >> plane & 1U) != 0;
  }
  void plot(int x, int y, bool is_set) {
    surface.paint({x, y, 1, 1},
                  [&](unsigned plane, int, int, bool old) { return ink(plane, is_set, old); });
  }

  Surface surface;

 private:
  std::uint8_t front_;
  std::uint8_t back_;
  std::uint8_t mode_;
};

// From two corners, in four registers.
Box box_between(const System& os, unsigned first) {
  const int x = os.signed_d(first);
  const int y = os.signed_d(first + 1);
  return {x, y, os.signed_d(first + 2) - x + 1, os.signed_d(first + 3) - y + 1};
}

// Where a blit goes.
Box box_passed(const System& os) {
  return {os.signed_d(2), os.signed_d(3), os.signed_d(4), os.signed_d(5)};
}

bool is_inside(const Surface& surface, const Box& point) {
  const Box part = point.within(surface.bounds());
  return part.width > 0 && part.height > 0;
}

std::uint32_t read_pixel(System& os) {
  const Surface surface = Surface::of_rast_port(os, os.a(1));
  const Box point{os.signed_d(0), os.signed_d(1), 1, 1};
  if (!is_inside(surface, point)) return ~0U;
  std::uint32_t pen = 0;
  for (unsigned plane = 0; plane < surface.depth(); ++plane)
    pen |= (surface.copy_of(plane, point).at(0, 0) ? 1U : 0U) << plane;
  return pen;
}

void write_pixel(System& os) {
  Pens pens(os, os.a(1));
  pens.plot(os.signed_d(0), os.signed_d(1), true);
  os.give(is_inside(pens.surface, {os.signed_d(0), os.signed_d(1), 1, 1}) ? 0 : ~0U);
  pens.surface.charge();
}

// From the pen's place, which then is the line's end.
void draw_to(System& os, Pens& pens, int end_x, int end_y) {
  const Address port = os.a(1);
  const int x = os.signed_word(port + rast_port::X);
  const int y = os.signed_word(port + rast_port::Y);
  const std::int64_t steps = std::max(std::abs(end_x - x), std::abs(end_y - y));
  const auto part_of = [&](int distance, std::int64_t step) {
    const int size =
        steps == 0 ? 0 : static_cast<int>((2 * step * std::abs(distance) + steps) / (2 * steps));
    return distance < 0 ? -size : size;
  };
  const std::uint16_t pattern = os.word(port + rast_port::LinePattern);
  const std::uint8_t first_bit = os.byte(port + rast_port::LinePatternBit);
  for (std::int64_t step = 0; step <= steps; ++step) {
    pens.plot(x + part_of(end_x - x, step), y + part_of(end_y - y, step),
              (pattern >> ((first_bit - step) & 15) & 1U) != 0);
  }
  os.put_byte(port + rast_port::LinePatternBit, (first_bit - steps) & 15);
  os.put_word(port + rast_port::X, end_x);
  os.put_word(port + rast_port::Y, end_y);
}

void draw_line(System& os) {
  Pens pens(os, os.a(1));
  draw_to(os, pens, os.signed_d(0), os.signed_d(1));
  pens.surface.charge();
}

void draw_lines(System& os) {
  Pens pens(os, os.a(1));
  for (int n = 0; n < os.signed_d(0); ++n)
    draw_to(os, pens, os.signed_word(os.a(0) + 4 * n), os.signed_word(os.a(0) + 4 * n + 2));
  pens.surface.charge();
}

// An area pattern has a power of two of rows: for all planes, or if that is negative, for each.
void fill_box(System& os, Address mask) {
  Pens pens(os, os.a(1));
  const Box box = box_between(os, 0);
  const Stencil stencil(os, mask, os.signed_d(4),
                        mask != 0 ? Box{0, 0, box.width, box.height} : Box{});
  const Address pattern = os.longword(os.a(1) + rast_port::AreaPattern);
  const auto size = static_cast<std::int8_t>(os.byte(os.a(1) + rast_port::AreaPatternSize));
  const unsigned rows = 1U << (std::abs(size) & 15);
  pens.surface.paint(box, [&](unsigned plane, int x, int y, bool old) {
    if (mask != 0 && !stencil.at(x - box.x, y - box.y)) return old;
    const unsigned row = y % rows + (size < 0 ? plane * rows : 0);
    const bool is_set = pattern == 0 || (os.word(pattern + 2 * row) >> (15 - x % 16) & 1U) != 0;
    return pens.ink(plane, is_set, old);
  });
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
  const Box box = whole.within(target.bounds())
                      .within({right, down, source.bounds().width, source.bounds().height});
  const Box from{box.x - right, box.y - down, box.width, box.height};
  const Stencil stencil(os, mask, source.row_size(), from);
  std::vector<Stencil> planes;
  while (planes.size() < std::min(source.depth(), target.depth()))
    planes.push_back(source.copy_of(planes.size(), from));
  const std::uint32_t minterms = mask != 0 ? minterms_under_mask(os.d(6)) : os.d(6);
  target.paint(box, [&](unsigned plane, int x, int y, bool old) {
    if (plane >= planes.size() || (mask != 0 && !stencil.at(x - box.x, y - box.y))) return old;
    const unsigned term = 4U + (planes[plane].at(x - box.x, y - box.y) ? 2 : 0) + (old ? 1 : 0);
    return (minterms >> term & 1U) != 0;
  });
  target.charge();
  return planes.size();
}

template <bool HasMask>
void blit_to_rast_port(System& os) {
  blit(os, {os, os.a(0)}, Surface::of_rast_port(os, os.a(1)), HasMask ? os.a(2) : 0);
  os.give(1);
}

// What is uncovered gets the background pen.
void scroll_raster(System& os) {
  Surface surface = Surface::of_rast_port(os, os.a(1));
  const Box box = box_between(os, 2).within(surface.bounds());
  std::vector<Stencil> planes;
  while (planes.size() < surface.depth()) planes.push_back(surface.copy_of(planes.size(), box));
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

// Of the d0 letters at a0. A last one without a glyph marks the end.
std::vector<Letter> lay_out_text(const System& os) {
  const Address font = os.longword(os.a(1) + rast_port::Font);
  const unsigned first = os.byte(font + text_font::First);
  const unsigned last = os.byte(font + text_font::Last);
  std::vector<Letter> letters;
  int x = 0;
  for (const std::uint8_t code : os.bytes(os.a(0), std::max(os.signed_d(0), 0))) {
    const unsigned index = (code < first || code > last ? last + 1 : code) - first;
    const auto from_table = [&](Address field, int otherwise) {
      const Address table = os.longword(font + field);
      return table != 0 ? os.signed_word(table + 2 * index) : otherwise;
    };
    const Address place = os.longword(font + text_font::Places) + 4 * index;
    x = static_cast<std::int16_t>(x + from_table(text_font::Kerning, 0));
    letters.push_back(
        {x, {os.word(place), 0, os.word(place + 2), os.word(font + text_font::Height)}});
    x += from_table(text_font::Advances, os.word(font + text_font::Width)) +
         os.signed_word(os.a(1) + rast_port::TextSpacing);
  }
  letters.push_back({x, {}});
  return letters;
}

void draw_text(System& os) {
  const Address port = os.a(1);
  const Address font = os.longword(port + rast_port::Font);
  note_font(os, font);
  const std::vector<Letter> letters = lay_out_text(os);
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

constexpr Function drawing_table[] = {
    {"ReadPixel", gives<read_pixel>},
    {"WritePixel", write_pixel, stub::takes_time},
    {"Draw", draw_line, stub::takes_time},
    {"PolyDraw", draw_lines, stub::takes_time},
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
    {"Text", draw_text, stub::takes_time},
    {"TextLength", [](System& os) { os.give(lay_out_text(os).back().x); }},
};

}  // namespace

std::span<const Function> drawing_functions() { return drawing_table; }

}  // namespace latchtrace::a500
