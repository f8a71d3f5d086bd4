#include "models/c64/vic/painter.hpp"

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

constexpr std::uint16_t any_sprite = 0xff;
constexpr std::uint16_t foreground = LatchSet::playfield1;

using Inks = std::array<std::uint8_t, 4>;  // by pixel value

// The invalid modes are black.
Inks inks_of(const GraphicsMode& mode, const Cell& cell) {
  using namespace vic_register;
  const std::uint8_t upper = cell.code >> 4U;
  const std::uint8_t lower = cell.code & 0x0fU;
  const std::uint8_t colour = cell.colour & 0x0fU;
  const bool multicolour = mode.multicolour_palette;
  if (mode.control == 0 && multicolour) {
    return {Background0, Background1, Background2, static_cast<std::uint8_t>(colour & 7U)};
  }
  if (mode.control == 0) return {Background0, Background0, colour, colour};
  if (mode.control == control1::Bitmap && multicolour) return {Background0, upper, lower, colour};
  if (mode.control == control1::Bitmap) return {lower, lower, upper, upper};
  if (mode.control != control1::ExtendedColour || multicolour) return {};
  const std::uint8_t background = Background0 + (cell.code >> 6U);
  return {background, background, colour, colour};
}

}  // namespace

Painter::Painter(const Revision& revision, const VicRegisters& registers,
                 const GraphicsPipeline& graphics)
    : revision_(revision), registers_(registers), graphics_(graphics) {
  picture_.width = visible_width;
  picture_.height = revision.visible_lines;
  picture_.first_line = revision.first_visible_line;
  picture_.first_x = first_visible_x;
  picture_.pixels.resize(std::size_t{picture_.width} * picture_.height);
  picture_.objects.resize(picture_.pixels.size());
}

void Painter::note_colour_write(unsigned index, Cycle now) {
  stale_pixel_time_ = (now + 1) * pixels_per_column;
  stale_register_ = index;
  stale_colour_ = registers_[index];
}

// An NTSC picture runs on into the first lines of the next frame.
void Painter::paint(const PixelRun& run, Span open, std::uint8_t sprites_behind) {
  const int row =
      (run.line.number - revision_.first_visible_line + revision_.lines) % revision_.lines;
  const Span shown = run.pixels.within(visible_pixels);
  if (row >= revision_.visible_lines || shown.empty()) return;
  paint_graphics(run, shown);
  for (const Strip& strip : run.strips) {
    paint_sprite(strip, shown, has_sprite(sprites_behind, strip.sprite));
  }
  for (int pixel = shown.first; pixel < shown.end; ++pixel) {
    const Dot dot = dots_[pixel];
    const std::uint8_t ink =
        open.covers(pixel) ? dot.ink : std::uint8_t{vic_register::BorderColour};
    const int at = row * visible_width + pixel - visible_pixels.first;
    picture_.pixels[at] = palette[colour_of(ink, run.line.start * pixels_per_column + pixel)];
    picture_.objects[at] = dot.objects;
  }
}

void Painter::paint_graphics(const PixelRun& run, Span shown) {
  const auto paint_piece = [this](const GraphicsPipeline::Piece& piece) {
    const Inks inks = inks_of(graphics_.mode(), piece.cell);
    for (int i = 0; i < piece.span.size(); ++i) {
      const unsigned value = piece.pixels.at(i);
      dots_[piece.span.first + i] = {inks[value], value >= 2 ? foreground : std::uint16_t{0}};
    }
  };
  graphics_.scan(run.fetches, run.pixels.first, shown, paint_piece);
}

// The frontmost sprite alone decides a pixel, even if it then lies behind the foreground.
void Painter::paint_sprite(const Strip& strip, Span shown, bool behind) {
  const Inks inks{0, vic_register::SpriteShared0,
                  static_cast<std::uint8_t>(vic_register::SpriteColour0 + strip.sprite),
                  vic_register::SpriteShared1};
  const Span crossed = shown.within({strip.first, strip.first + pixel_mask_size});
  for (int pixel = crossed.first; pixel < crossed.end; ++pixel) {
    const unsigned value = strip.pixels.at(pixel - strip.first);
    Dot& dot = dots_[pixel];
    if (value == 0) continue;
    if ((dot.objects & (behind ? any_sprite | foreground : any_sprite)) == 0) dot.ink = inks[value];
    dot.objects |= sprite_bit(strip.sprite);
  }
}

std::uint8_t Painter::colour_of(std::uint8_t ink, Cycle pixel_time) const {
  if (ink < palette.size()) return ink;
  const bool stale = pixel_time == stale_pixel_time_ && ink == stale_register_;
  return (stale ? stale_colour_ : registers_[ink]) % palette.size();
}

}  // namespace latchtrace::c64
