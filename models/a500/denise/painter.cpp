#include "models/a500/denise/painter.hpp"

#include <cstring>
#include <utility>

namespace latchtrace::a500 {
namespace {

// Everything between the blanking periods.
constexpr int picture_first_x = 0x5c;
constexpr int picture_end_x = 0x1c8;
constexpr int halves_per_x = 2;
constexpr int first_pal_line = 26;
constexpr int first_ntsc_line = 21;

constexpr std::uint16_t playfield2_in_front = 0x40;
constexpr unsigned first_sprite_colour = 16;

bool holds_and_modifies(const ColourRules& rules) {
  return (rules.mode & (bplcon0::HoldAndModify | bplcon0::Hires)) == bplcon0::HoldAndModify;
}

PlayfieldPixel playfield_pixel(unsigned index, unsigned depth) {
  return {static_cast<std::uint8_t>(index), static_cast<std::uint8_t>(depth)};
}

// A single playfield has the priority of playfield 2. If that is out of range, plane 5 hides the
// planes below it.
PlayfieldPixel single_playfield(const ColourRules& rules, unsigned bits) {
  constexpr unsigned plane5 = 0x10;
  const unsigned depth = (rules.priorities >> 3U) & 7U;
  const bool hides =
      depth > behind_all_sprites && (bits & plane5) != 0 && !holds_and_modifies(rules);
  return playfield_pixel(hides ? bits & ~(plane5 - 1) : bits, depth);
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
  return playfield_pixel(depth > behind_all_sprites ? 0 : index, depth);
}

PlayfieldPixel front_playfield(const ColourRules& rules, unsigned bits) {
  if (bits == 0) return {};
  const bool dual = (rules.mode & bplcon0::DualPlayfield) != 0;
  return dual ? dual_playfield(rules, bits) : single_playfield(rules, bits);
}

constexpr auto rgb_of_colours = [] {
  std::array<std::uint32_t, 0x1000> rgb{};
  for (std::uint32_t colour = 0; colour < rgb.size(); ++colour) {
    rgb[colour] = (((colour & 0xf00U) << 8U) | ((colour & 0xf0U) << 4U) | (colour & 15U)) * 0x11;
  }
  return rgb;
}();

Picture picture_shape(const Machine& machine) {
  const std::uint32_t first_line = machine.lines_alternate ? first_ntsc_line : first_pal_line;
  return {.width = (picture_end_x - picture_first_x) * halves_per_x,
          .height = machine.lines - 1 - first_line,
          .first_line = first_line,
          .first_x = picture_first_x,
          .pixels_per_x = halves_per_x};
}

// Swaps the bits of `low` that lie `Distance` above those of `Mask` with those of `high` under it.
template <unsigned Distance, std::uint64_t Mask>
void swap_bits(TwoBlocks& low, TwoBlocks& high) {
  const TwoBlocks changes = ((low >> Distance) ^ high) & Mask;
  high ^= changes;
  low ^= changes << Distance;
}

// The bits of all planes at each pixel, for every pair of blocks that the span touches. It is the
// transposition of eight planes by eight pixels, for sixteen such squares at once.
void gather_planes(const PixelLine::Planes& planes, int from, int end, PixelBits& bits) {
  constexpr int width = 2 * BitRow::block_width;
  for (int x = from / width * width; x < end; x += width) {
    const int block = x / BitRow::block_width;
    std::array<TwoBlocks, 8> rows{};
#pragma GCC unroll 8
    for (int plane = 0; plane < plane_count; ++plane)
      rows[plane] = TwoBlocks{planes[plane].block(block), planes[plane].block(block + 1)};
#pragma GCC unroll 4
    for (const int row : {0, 2, 4, 6}) swap_bits<1, 0x5555555555555555>(rows[row], rows[row + 1]);
#pragma GCC unroll 4
    for (const int row : {0, 1, 4, 5}) swap_bits<2, 0x3333333333333333>(rows[row], rows[row + 2]);
#pragma GCC unroll 4
    for (const int row : {0, 1, 2, 3}) swap_bits<4, 0x0f0f0f0f0f0f0f0f>(rows[row], rows[row + 4]);
    bits.put(x, rows);
  }
}

constexpr std::uint32_t both_halves(std::uint16_t colour) { return colour * 0x10001U; }

}  // namespace

Painter::Painter(const Machine& machine, Drawing drawing)
    : canvas_(picture_shape(machine), rgb_of_colours, drawing), cache_(canvas_.shape().height) {
  decode_priorities();
}

void Painter::paint(const ColourRules& rules, const PixelLine& pixels, int line, PaintSpan span) {
  const std::size_t row = line - canvas_.shape().first_line;
  if (canvas_.is_blank(row)) cache_.forget(row);
  if (!canvas_.keeps_pictures() && cache_.recalls(row, span, rules, pixels, held_)) {
    return canvas_.keep(row);
  }
  if (span.from < span.border_end) held_ = rules.palette[0] & 0xfffU;
  paint_border(span.from, span.border_end);
  if (span.border_end < span.end) {
    follow(rules);
    paint_playfields(pixels, span.border_end, span.end);
    paint_sprites(pixels, span.border_end, span.end);
  }
  cache_.note_held(held_);
  hand_over(row, span);
}

void Painter::end_line(int line) {
  if (shows(line)) cache_.end_row(line - canvas_.shape().first_line);
}

void Painter::hand_over(std::size_t row, PaintSpan span) {
  const int from = std::max(span.from, picture_first_x);
  const int end = std::min(span.end, picture_end_x);
  if (from < end) {
    canvas_.put(row, halves_per_x * (from - picture_first_x),
                std::span<const std::uint16_t>(&colours_[halves_per_x * from],
                                               halves_per_x * (end - from)));
  }
  if (!canvas_.keeps_pictures()) return;
  const std::span<std::uint16_t> objects = canvas_.objects(row);
  for (int x = from; x < end; ++x) {
    std::fill_n(&objects[halves_per_x * (x - picture_first_x)], halves_per_x, objects_[x]);
  }
  std::fill(&objects_[span.from], &objects_[span.end], 0);
}

// In whole batches, which is many times quicker. What lies right of the span means nothing yet.
void Painter::paint_border(int from, int end) {
  std::array<std::uint16_t, 16> batch{};
  batch.fill(held_);
  for (int at = halves_per_x * from; at < halves_per_x * end; at += batch.size()) {
    std::memcpy(&colours_[at], batch.data(), sizeof batch);
  }
}

// Plane 6 halves the brightness.
void Painter::follow(const ColourRules& rules) {
  const bool same_priorities = rules.mode == rules_.mode && rules.priorities == rules_.priorities;
  if (rules.palette != rules_.palette) {
    for (std::size_t i = 0; i < rules.palette.size(); ++i) {
      if (rules.palette[i] == rules_.palette[i]) continue;
      palette_[i] = both_halves(rules.palette[i] & 0xfffU);
      palette_[i + rules.palette.size()] = both_halves((rules.palette[i] >> 1U) & 0x777U);
    }
  }
  rules_ = rules;
  if (!same_priorities) decode_priorities();
}

void Painter::decode_priorities() {
  for (unsigned bits = 0; bits < playfields_.size(); ++bits)
    playfields_[bits] = front_playfield(rules_, bits);
  bits_are_indices_ = true;
  for (unsigned bits = 0; bits < playfields_.size(); ++bits)
    bits_are_indices_ = bits_are_indices_ && playfields_[bits].index == bits;
}

// In whole groups, so it may paint past the span's end, but not before its start.
template <class Colours>
void Painter::paint_lores(int from, int end, Colours colours_of) {
  const auto paint = [&](int x, unsigned bits) {
    const std::uint32_t both = colours_of(bits);
    std::memcpy(&colours_[halves_per_x * static_cast<std::size_t>(x)], &both, sizeof both);
  };
  int x = from;
  for (; x % PixelBits::group != 0; ++x) paint(x, bits_[0][x]);
  for (; x < end; x += PixelBits::group) {
    const std::uint8_t* const first = &bits_[0][x];
#pragma GCC unroll 8
    for (int i = 0; i < PixelBits::group; ++i) paint(x + i, first[-i * PixelBits::stride]);
  }
}

void Painter::paint_playfields(const PixelLine& pixels, int from, int end) {
  const int halves = pixels.has_hires ? halves_per_x : 1;
  for (int half = 0; half < halves; ++half)
    gather_planes(pixels.half(half), from, end, bits_[half]);
  if (holds_and_modifies(rules_)) {
    for (int x = from; x < end; ++x) {
      colours_[halves_per_x * x] = modify_held(bits_[0][x]);
      colours_[halves_per_x * x + 1] = pixels.has_hires ? modify_held(bits_[1][x]) : held_;
    }
    return;
  }
  const auto colour_at = [&](int half, int x) {
    return palette_[playfields_[bits_[half][x]].index];
  };
  if (pixels.has_hires) {
    for (int x = from; x < end; ++x) {
      colours_[halves_per_x * x] = colour_at(0, x);
      colours_[halves_per_x * x + 1] = colour_at(1, x);
    }
  } else if (bits_are_indices_) {
    paint_lores(from, end, [&](unsigned bits) { return palette_[bits]; });
  } else {
    paint_lores(from, end, [&](unsigned bits) { return palette_[playfields_[bits].index]; });
  }
  held_ = colours_[halves_per_x * end - 1];
}

// The two top planes choose between the palette and new blue, red or green.
std::uint16_t Painter::modify_held(unsigned bits) {
  constexpr std::array<unsigned, 4> component_shift{0, 0, 8, 4};
  const unsigned index = playfields_[bits].index;
  const unsigned shift = component_shift[bits >> 4U];
  held_ = bits >> 4U == 0 ? palette_[index] : (held_ & ~(15U << shift)) | ((index & 15U) << shift);
  return held_;
}

// The pair in front alone decides a pixel.
void Painter::paint_sprites(const PixelLine& pixels, int from, int end) {
  for (int block = from / BitRow::block_width; block * BitRow::block_width < end; ++block) {
    std::uint64_t open = BitRow::span_in(block, from, end);
    for (unsigned pair = 0; pixels.sprites_in_block[block] >> (2 * pair) != 0; ++pair) {
      const int even = static_cast<int>(2 * pair);
      const std::uint64_t seen =
          open & (pixels.opaque(even, block) | pixels.opaque(even + 1, block));
      BitRow::for_each_pixel(block, seen, [&](int x) { paint_pair(pixels, pair, x); });
      open &= ~seen;
    }
  }
}

// The odd sprite's attach bit joins a pair into one sprite of 15 colours.
inline void Painter::paint_pair(const PixelLine& pixels, unsigned pair, int x) {
  const auto bits_of = [&](unsigned sprite) {
    return pixels.sprites[sprite][0].at(x) | (pixels.sprites[sprite][1].at(x) << 1U);
  };
  const unsigned even = bits_of(2 * pair);
  const unsigned odd = bits_of(2 * pair + 1);
  const bool attached = ((rules_.attached >> (2 * pair + 1)) & 1U) != 0;
  const unsigned index = attached ? 4 * odd + even : 4 * pair + (even != 0 ? even : odd);
  for (const int half : {0, 1}) {
    if (pair >= playfields_[bits_[pixels.has_hires ? half : 0][x]].depth) continue;
    colours_[halves_per_x * x + half] = palette_[first_sprite_colour + index];
  }
}

}  // namespace latchtrace::a500
