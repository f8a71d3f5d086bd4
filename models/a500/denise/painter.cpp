#include "models/a500/denise/painter.hpp"

namespace latchtrace::a500 {
namespace {

// Everything between the blanking periods.
constexpr int picture_first_x = 0x5c;
constexpr int picture_end_x = 0x1c8;
constexpr int first_pal_line = 26;
constexpr int first_ntsc_line = 21;

constexpr unsigned behind_all_sprites = 4;
constexpr std::uint16_t playfield2_in_front = 0x40;
constexpr unsigned first_sprite_colour = 16;

struct SpritePixel {
  unsigned pair = behind_all_sprites;
  unsigned colour = 0;  // an index
};

// The odd sprite's attach bit joins a pair into one sprite of 15 colours.
SpritePixel front_sprite(const ColourRules& rules, const PixelLine& pixels, int x) {
  if (pixels.sprites_in_block[x / BitRow::block_width] == 0) return {};
  const auto bits_of = [&](unsigned sprite) {
    return pixels.sprites[sprite][0].at(x) | (pixels.sprites[sprite][1].at(x) << 1U);
  };
  for (unsigned pair = 0; pair < behind_all_sprites; ++pair) {
    const unsigned even = bits_of(2 * pair);
    const unsigned odd = bits_of(2 * pair + 1);
    if ((even | odd) == 0) continue;
    const bool attached = ((rules.attached >> (2 * pair + 1)) & 1U) != 0;
    const unsigned index = attached ? 4 * odd + even : 4 * pair + (even != 0 ? even : odd);
    return {pair, first_sprite_colour + index};
  }
  return {};
}

unsigned plane_bits(const PixelLine::Planes& planes, int x) {
  unsigned bits = 0;
  for (int plane = 0; plane < plane_count; ++plane) bits |= planes[plane].at(x) << plane;
  return bits;
}

// The two top bits choose between the palette and new blue, red or green.
std::uint16_t hold_and_modify(const ColourRules& rules, std::uint16_t held, unsigned bits) {
  constexpr std::array<unsigned, 4> component_shift{0, 0, 8, 4};
  const unsigned value = bits & 15U;
  if (bits == value) return rules.palette[value];
  const unsigned shift = component_shift[bits >> 4U];
  return (held & ~(15U << shift)) | (value << shift);
}

}  // namespace

Painter::Painter(const Machine& machine) {
  picture_.first_line = machine.lines_alternate ? first_ntsc_line : first_pal_line;
  picture_.first_x = picture_first_x;
  picture_.pixels_per_x = 2;
  picture_.width = (picture_end_x - picture_first_x) * picture_.pixels_per_x;
  picture_.height = machine.lines - 1 - picture_.first_line;
  picture_.pixels.resize(std::size_t{picture_.width} * picture_.height);
}

void Painter::paint_border(const ColourRules& rules, int line, int from, int end) {
  held_ = rules.palette[0];
  for (int x = from; x < end; ++x) {
    for (const int half : {0, 1}) plot(line, x, half, held_);
  }
}

void Painter::paint(const ColourRules& rules, const PixelLine& pixels, int line, int from,
                    int end) {
  const bool dual = (rules.mode & bplcon0::DualPlayfield) != 0;
  for (int x = from; x < end; ++x) {
    const SpritePixel sprite = front_sprite(rules, pixels, x);
    std::uint16_t colour = 0;
    for (const int half : {0, 1}) {
      if (half == 0 || pixels.has_hires) {
        const unsigned bits = plane_bits(pixels.half(half), x);
        const auto playfield = dual ? dual_playfield(rules, bits) : single_playfield(rules, bits);
        const bool covered = sprite.pair < std::min(playfield.depth, behind_all_sprites);
        colour = covered ? rules.palette[sprite.colour] : playfield.colour;
      }
      plot(line, x, half, colour);
    }
  }
}

// A single playfield has the priority of playfield 2. If that is out of range, plane 5 hides the
// planes below it.
Painter::PlayfieldPixel Painter::single_playfield(const ColourRules& rules, unsigned bits) {
  constexpr unsigned plane5 = 0x10;
  constexpr unsigned half_bright = 0x20;
  const unsigned depth = bits == 0 ? behind_all_sprites : (rules.priorities >> 3U) & 7U;
  if ((rules.mode & (bplcon0::HoldAndModify | bplcon0::Hires)) == bplcon0::HoldAndModify) {
    held_ = hold_and_modify(rules, held_, bits);
    return {held_, depth};
  }
  if (depth > behind_all_sprites && (bits & plane5) != 0) bits &= plane5 | half_bright;
  held_ = rules.palette[bits % half_bright];
  if (bits >= half_bright) held_ = (held_ >> 1U) & 0x777U;
  return {held_, depth};
}

// The playfield in front alone decides whether a sprite shows. One whose priority is out of range
// is drawn in the background's colour.
Painter::PlayfieldPixel Painter::dual_playfield(const ColourRules& rules, unsigned bits) {
  const auto gather = [](unsigned odd) { return (odd & 1U) | ((odd >> 1U) & 2U) | ((odd >> 2U) & 4U); };
  const unsigned first = gather(bits);
  const unsigned second = gather(bits >> 1U);
  if (bits == 0) return {rules.palette[0], behind_all_sprites};
  const bool second_shows =
      second != 0 && (first == 0 || (rules.priorities & playfield2_in_front) != 0);
  const unsigned first_depth = rules.priorities & 7U;
  const unsigned second_depth = (rules.priorities >> 3U) & 7U;
  const unsigned own_depth = second_shows ? second_depth : first_depth;
  const unsigned index = own_depth > behind_all_sprites ? 0 : second_shows ? 8 + second : first;
  return {rules.palette[index], own_depth};
}

void Painter::plot(int line, int x, int half, std::uint16_t colour) {
  const std::uint32_t row = line - picture_.first_line;
  const std::uint32_t column = 2 * (x - picture_first_x) + half;
  if (row >= picture_.height || column >= picture_.width) return;
  const std::uint32_t spread = ((colour & 0xf00U) << 8U) | ((colour & 0xf0U) << 4U) | (colour & 15U);
  picture_.pixels[row * picture_.width + column] = spread * 0x11;
}

}  // namespace latchtrace::a500
