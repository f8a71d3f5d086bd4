#include "models/c64/vic/painter.hpp"

#include <cstring>
#include <utility>

namespace latchtrace::c64 {

namespace {

// Measured by Philip "Pepto" Timmermann.
constexpr std::array<std::uint32_t, 16> palette = {
    0x000000, 0xffffff, 0x68372b, 0x70a4b2, 0x6f3d86, 0x588d43, 0x352879, 0xb8c76f,
    0x6f4f25, 0x433900, 0x9a6759, 0x444444, 0x6c6c6c, 0x9ad284, 0x6c5eb5, 0x959595};

constexpr int first_visible_x = -8;
constexpr int visible_width = 384;
constexpr Span visible_pixels{Revision::pixel_of_x0 + first_visible_x,
                              Revision::pixel_of_x0 + first_visible_x + visible_width};

// Eight pixels, a byte each, the leftmost first in memory.
using Octet = std::uint64_t;
static_assert(std::endian::native == std::endian::little);

constexpr Octet all_in(unsigned colour) {
  return (colour % palette.size()) * 0x0101'0101'0101'0101;
}

// A byte of ones for each set bit.
constexpr auto octet_masks = [] {
  std::array<Octet, 0x100> masks{};
  for (unsigned bits = 0; bits < masks.size(); ++bits) {
    for (unsigned pixel = 0; pixel < pixels_per_column; ++pixel) {
      if (((bits << pixel) & 0x80U) != 0) masks[bits] |= Octet{0xff} << (8 * pixel);
    }
  }
  return masks;
}();

// Goes by the first eight pixels of `where`.
inline Octet blend(PixelMask where, Octet there, Octet elsewhere) {
  return elsewhere ^
         ((elsewhere ^ there) & octet_masks[where >> (pixel_mask_size - pixels_per_column)]);
}

using Inks = std::array<Octet, 4>;  // by pixel value

[[gnu::always_inline]] inline Octet octet_of(const Pixels& pixels, const Inks& inks) {
  return blend(pixels.high, blend(pixels.low, inks[3], inks[2]),
               blend(pixels.low, inks[1], inks[0]));
}

// A byte for each of sixteen cells.
using Lanes = std::uint8_t __attribute__((vector_size(CellRow::vector_size)));

// The colour of each pixel value, for one cell or for Lanes of them. The invalid modes are black.
template <class Byte>
[[gnu::always_inline]] inline std::array<Byte, 4> colours_of(GraphicsMode mode, Byte code,
                                                             Byte colour,
                                                             const Colours& registers) {
  const auto background = [&](unsigned number) -> Byte {
    return Byte{} + registers[vic_register::Background0 + number];
  };
  const Byte upper = code >> 4;
  const Byte lower = code & 15;
  const Byte own = colour & 15;
  const bool multicolour = mode.multicolour_palette;
  if (mode.control == 0 && multicolour)
    return {background(0), background(1), background(2), static_cast<Byte>(colour & 7)};
  if (mode.control == 0) return {background(0), background(0), own, own};
  if (mode.control == control1::Bitmap && multicolour) return {background(0), upper, lower, own};
  if (mode.control == control1::Bitmap) return {lower, lower, upper, upper};
  if (mode.control != control1::ExtendedColour || multicolour) return {};
  const Byte chosen = (code & 0x80) != 0 ? ((code & 0x40) != 0 ? background(3) : background(2))
                                         : ((code & 0x40) != 0 ? background(1) : background(0));
  return {chosen, chosen, own, own};
}

Lanes lanes_at(const CellRow::Field& field, std::size_t first) {
  Lanes lanes;
  std::memcpy(&lanes, &field[first], sizeof lanes);
  return lanes;
}

// Three rounds of this turn a vector for each pixel of a cell into the pixels in their order.
[[gnu::always_inline]] inline std::array<Lanes, 8> interleaved(const std::array<Lanes, 8>& rows) {
  std::array<Lanes, 8> mixed;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) {
    mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20,
                                           5, 21, 6, 22, 7, 23);
    mixed[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 4], 8, 24, 9, 25, 10, 26, 11, 27,
                                               12, 28, 13, 29, 14, 30, 15, 31);
  }
  return mixed;
}

// Sixteen cells from `first` on.
[[gnu::always_inline]] inline void paint_lanes(GraphicsMode mode, const CellRow& cells,
                                               std::size_t first, const Colours& registers,
                                               std::uint8_t* out) {
  using Format = ShiftRegister::Format;
  const Lanes pattern = lanes_at(cells.patterns, first);
  const Lanes colour = lanes_at(cells.colours, first);
  const auto inks = colours_of(mode, lanes_at(cells.codes, first), colour, registers);
  // What ShiftRegister::output() gives, as the two bits of eight pixels.
  const auto bits_in = [&](Format format) -> std::array<Lanes, 2> {
    if (format != Format::Pairs)
      return {pattern, format == Format::BitsAsThree ? pattern : Lanes{}};
    const Lanes high = pattern & 0xaa;
    const Lanes low = pattern & 0x55;
    return {high | high >> 1, low + low + low};
  };
  const auto plain = bits_in(mode.format_of({}));
  const auto marked = bits_in(mode.format_of({.colour = GraphicsMode::multicolour_character}));
  const auto is_plain = (colour & GraphicsMode::multicolour_character) == 0;
  const Lanes high = is_plain ? plain[0] : marked[0];
  const Lanes low = is_plain ? plain[1] : marked[1];

  std::array<Lanes, pixels_per_column> pixels;
#pragma GCC unroll 8
  for (unsigned i = 0; i < pixels.size(); ++i) {
    const auto bit = static_cast<std::uint8_t>(0x80U >> i);
    const auto is_even = (low & bit) == 0;
    pixels[i] = (high & bit) == 0 ? (is_even ? inks[0] : inks[1]) : (is_even ? inks[2] : inks[3]);
  }
  pixels = interleaved(interleaved(interleaved(pixels)));
#pragma GCC unroll 8
  for (const Lanes& part : pixels)
    std::memcpy(std::exchange(out, out + sizeof part), &part, sizeof part);
}

Picture picture_shape(const Revision& revision) {
  return {.width = visible_width,
          .height = static_cast<std::uint32_t>(revision.visible_lines),
          .first_line = static_cast<std::uint32_t>(revision.first_visible_line),
          .first_x = first_visible_x};
}

// The pixels of a strip that lie in a span.
PixelMask opaque_within(const Strip& strip, Span pixels) {
  const auto before = [&](int pixel) { return first_pixels(std::max(pixel - strip.first, 0)); };
  return strip.pixels.opaque() & before(pixels.end) & ~before(pixels.first);
}

template <class Visit>
void for_each_pixel(PixelMask pixels, Visit visit) {
  for (; pixels != 0; pixels &= pixels - 1) visit(pixel_mask_size - 1 - std::countr_zero(pixels));
}

}  // namespace

Painter::Painter(const Revision& revision, const GraphicsPipeline& graphics, Drawing drawing)
    : canvas_(picture_shape(revision), palette, drawing),
      revision_(revision),
      painted_(revision.visible_lines),
      graphics_(graphics) {}

[[gnu::noinline]] void Painter::paint(const Stroke& stroke) {
  paint_row(stroke);
  if (stroke.pixels.end % pixels_per_column == 0) {
    graphics_.finish(stroke.fetches, stroke.pixels);
  } else {
    graphics_.pass(stroke.fetches, stroke.pixels);
  }
}

// An NTSC picture runs on into the first lines of the next frame.
void Painter::paint_row(const Stroke& stroke) {
  int row = stroke.line - revision_.first_visible_line;
  if (row < 0) row += revision_.lines;
  const Span shown = stroke.pixels.within(visible_pixels);
  if (row >= revision_.visible_lines || shown.empty()) return;
  if (canvas_.keeps_pictures()) list_objects(stroke, shown, row);
  if (is_as_last_frame(stroke, row)) return canvas_.keep(row);

  Span rest = shown;
  if (stroke.of_first_pixel != nullptr && shown.first == stroke.pixels.first) {
    ++rest.first;
    paint_layers(stroke, {shown.first, rest.first}, *stroke.of_first_pixel);
  }
  paint_layers(stroke, rest, stroke.colours);
  canvas_.put(row, shown.first - visible_pixels.first, ByteView(&line_[shown.first], shown.size()));
}

// If it is not, the row is taken to be painted now.
bool Painter::is_as_last_frame(const Stroke& stroke, int row) {
  PaintedRow& painted = painted_[row];
  if (!stroke.strips.empty() || stroke.pixels.first != 0 ||
      stroke.pixels.end < visible_pixels.end) {
    painted.setting.reset();
    return false;
  }
  Setting setting{graphics_, stroke.open, stroke.fetches.blanked ? Span{} : stroke.fetches.columns};
  for (unsigned i = 0; i < setting.colours.size(); ++i)
    setting.colours[i] = stroke.colours[vic_register::BorderColour + i];
  const CellRow* const cells = stroke.fetches.row;
  const bool same_cells =
      cells == nullptr || std::memcmp(&painted.cells, cells, sizeof *cells) == 0;
  if (same_cells && painted.setting == setting && !canvas_.is_blank(row)) return true;
  painted.setting = setting;
  if (!same_cells) painted.cells = *cells;
  return false;
}

void Painter::paint_layers(const Stroke& stroke, Span pixels, const Colours& colours) {
  const auto paint_border = [&](int first, int end) {
    const std::uint8_t border = colours[vic_register::BorderColour];
    if (first < end) std::memset(&line_[first], border, end - first);
  };
  const Span open = pixels.within(stroke.open);
  if (open.empty()) return paint_border(pixels.first, pixels.end);
  paint_border(pixels.first, open.first);
  const Span cells = graphics_.whole_cells(stroke.fetches, open);
  if (cells.empty()) {
    paint_graphics(stroke, open, colours);
  } else {
    paint_graphics(stroke, {open.first, cells.first}, colours);
    paint_cells(stroke.fetches, cells, colours);
    paint_graphics(stroke, {cells.end, open.end}, colours);
  }
  for (const Strip& strip : stroke.strips) paint_sprite(stroke, strip, open, colours);
  paint_border(open.end, pixels.end);
}

void Painter::paint_graphics(const Stroke& stroke, Span pixels, const Colours& colours) {
  if (pixels.empty()) return;
  graphics_.scan(
      stroke.fetches, stroke.pixels.first, pixels, [&](const GraphicsPipeline::Piece& piece) {
        // The first piece may begin before the span.
        const int passed = std::max(pixels.first - piece.span.first, 0);
        const auto own = colours_of(graphics_.mode(), piece.cell.code, piece.cell.colour, colours);
        const Inks inks{all_in(own[0]), all_in(own[1]), all_in(own[2]), all_in(own[3])};
        const Octet octet = octet_of(piece.pixels, inks) >> (8 * passed);
        std::memcpy(&line_[piece.span.first + passed], &octet, sizeof octet);
      });
}

// Nearly every pixel is painted here, so the loop is compiled for each of the usual modes.
void Painter::paint_cells(const FetchedCells& fetches, Span pixels, const Colours& colours) {
  const Span columns = graphics_.columns_shown_in(pixels);
  const GraphicsMode mode = graphics_.mode();
  const auto paint_in = [&](GraphicsMode known) __attribute__((always_inline)) {
    for (int done = 0; done < columns.size(); done += CellRow::vector_size) {
      paint_lanes(known, *fetches.row, columns.first - fetches.columns.first + done, colours,
                  &line_[pixels.first + done * pixels_per_column]);
    }
  };
  constexpr GraphicsMode text{0, false, false};
  constexpr GraphicsMode multicolour_text{0, true, true};
  if (mode == text) return paint_in(text);
  if (mode == multicolour_text) return paint_in(multicolour_text);
  paint_in(mode);
}

// The frontmost sprite alone decides a pixel, even if it then lies behind the foreground.
void Painter::paint_sprite(const Stroke& stroke, const Strip& strip, Span pixels,
                           const Colours& colours) {
  PixelMask seen = opaque_within(strip, pixels);
  for (const Strip* front = stroke.strips.data(); front != &strip; ++front) {
    seen &= ~seen_from(front->pixels.opaque(), strip.first - front->first);
  }
  if (seen != 0 && has_sprite(stroke.sprites_behind, strip.sprite)) {
    const Span crossed{strip.first, strip.first + pixel_mask_size - std::countr_zero(seen)};
    seen &= ~graphics_.foreground(stroke.fetches, stroke.pixels.first, crossed).pixels;
  }
  const Inks inks{0, all_in(colours[vic_register::SpriteShared0]),
                  all_in(colours[vic_register::SpriteColour0 + strip.sprite]),
                  all_in(colours[vic_register::SpriteShared1])};
  Pixels rest = strip.pixels;
  for (std::uint8_t* at = &line_[strip.first]; seen != 0; at += sizeof(Octet)) {
    Octet octet = 0;
    std::memcpy(&octet, at, sizeof octet);
    octet = blend(seen, octet_of(rest, inks), octet);
    std::memcpy(at, &octet, sizeof octet);
    seen <<= pixels_per_column;
    rest = {rest.high << pixels_per_column, rest.low << pixels_per_column};
  }
}

void Painter::list_objects(const Stroke& stroke, Span pixels, int row) {
  const std::span<std::uint16_t> objects = canvas_.objects(row);
  const auto add = [&](int first, PixelMask mask, std::uint16_t object) {
    for_each_pixel(mask, [&](int i) { objects[first + i - visible_pixels.first] |= object; });
  };
  std::fill_n(&objects[pixels.first - visible_pixels.first], pixels.size(), 0);
  for (int first = pixels.first; first < pixels.end; first += pixel_mask_size) {
    const Span part = pixels.within({first, first + pixel_mask_size});
    add(first, graphics_.foreground(stroke.fetches, stroke.pixels.first, part).pixels,
        LatchSet::playfield1);
  }
  for (const Strip& strip : stroke.strips) {
    add(strip.first, opaque_within(strip, pixels), sprite_bit(strip.sprite));
  }
}

}  // namespace latchtrace::c64
