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

bool holds_and_modifies(const ColourRules& rules) {
  return (rules.mode & (bplcon0::HoldAndModify | bplcon0::Hires)) == bplcon0::HoldAndModify;
}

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

struct PlayfieldPixel {
  unsigned index = 0;                   // of its colour
  unsigned depth = behind_all_sprites;  // the sprite pairs below this are in front of it
};

// A single playfield has the priority of playfield 2. If that is out of range, plane 5 hides the
// planes below it.
PlayfieldPixel single_playfield(const ColourRules& rules, unsigned bits) {
  constexpr unsigned plane5 = 0x10;
  const unsigned depth = (rules.priorities >> 3U) & 7U;
  const bool hides =
      depth > behind_all_sprites && (bits & plane5) != 0 && !holds_and_modifies(rules);
  return {hides ? bits & ~(plane5 - 1) : bits, depth};
}

// The playfield in front alone decides whether a sprite shows. One whose priority is out of range
// is drawn in the background's colour.
PlayfieldPixel dual_playfield(const ColourRules& rules, unsigned bits) {
  const auto gather = [](unsigned odd) {
    return (odd & 1U) | ((odd >> 1U) & 2U) | ((odd >> 2U) & 4U);
  };
  const unsigned first = gather(bits);
  const unsigned second = gather(bits >> 1U);
  const bool second_shows =
      second != 0 && (first == 0 || (rules.priorities & playfield2_in_front) != 0);
  const unsigned depth = (rules.priorities >> (second_shows ? 3U : 0U)) & 7U;
  const unsigned index = second_shows ? 8 + second : first;
  return {depth > behind_all_sprites ? 0 : index, depth};
}

PlayfieldPixel front_playfield(const ColourRules& rules, unsigned bits) {
  if (bits == 0) return {};
  const bool dual = (rules.mode & bplcon0::DualPlayfield) != 0;
  return dual ? dual_playfield(rules, bits) : single_playfield(rules, bits);
}

std::uint32_t to_rgb(std::uint16_t colour) {
  return (((colour & 0xf00U) << 8U) | ((colour & 0xf0U) << 4U) | (colour & 15U)) * 0x11;
}

}  // namespace

Painter::Painter(const Machine& machine) {
  picture_.first_line = machine.lines_alternate ? first_ntsc_line : first_pal_line;
  picture_.first_x = picture_first_x;
  picture_.pixels_per_x = 2;
  picture_.width = (picture_end_x - picture_first_x) * picture_.pixels_per_x;
  picture_.height = machine.lines - 1 - picture_.first_line;
  picture_.pixels.resize(std::size_t{picture_.width} * picture_.height);
  picture_.objects.resize(picture_.pixels.size());
}

void Painter::paint_border(const ColourRules& rules, int line, int from, int end) {
  if (from < end) held_ = rules.palette[0];
  for (int x = from; x < end; ++x) plot(line, x, {held_, held_});
}

void Painter::paint(const ColourRules& rules, const PixelLine& pixels, int line, int from,
                    int end) {
  for (int x = from; x < end; ++x) {
    const SpritePixel sprite = front_sprite(rules, pixels, x);
    const auto colour_of = [&](int half) {
      const unsigned bits = plane_bits(pixels.half(half), x);
      const PlayfieldPixel playfield = front_playfield(rules, bits);
      held_ = playfield_colour(rules, bits, playfield.index);
      const bool covered = sprite.pair < std::min(playfield.depth, behind_all_sprites);
      return covered ? rules.palette[sprite.colour] : held_;
    };
    const std::uint16_t left = colour_of(0);
    plot(line, x, {left, pixels.has_hires ? colour_of(1) : left});
  }
}

// In hold-and-modify, the two top planes choose between the palette and new blue, red or green.
// Otherwise plane 6 halves the brightness.
std::uint16_t Painter::playfield_colour(const ColourRules& rules, unsigned bits,
                                        unsigned index) const {
  if (holds_and_modifies(rules) && bits >> 4U != 0) {
    constexpr std::array<unsigned, 4> component_shift{0, 0, 8, 4};
    const unsigned shift = component_shift[bits >> 4U];
    return (held_ & ~(15U << shift)) | ((index & 15U) << shift);
  }
  const std::uint16_t colour = rules.palette[index % rules.palette.size()];
  return index < rules.palette.size() ? colour : (colour >> 1U) & 0x777U;
}

void Painter::plot(int line, int x, std::array<std::uint16_t, 2> halves) {
  const std::uint16_t objects = std::exchange(objects_[x], 0);
  const std::uint32_t row = line - picture_.first_line;
  const std::uint32_t column = 2 * (x - picture_first_x);
  if (row >= picture_.height || column >= picture_.width) return;
  for (const unsigned half : {0U, 1U}) {
    picture_.pixels[row * picture_.width + column + half] = to_rgb(halves[half]);
    picture_.objects[row * picture_.width + column + half] = objects;
  }
}

}  // namespace latchtrace::a500
