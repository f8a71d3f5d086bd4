#include "models/a500/denise/collisions.hpp"

#include "models/a500/a500.hpp"

namespace latchtrace::a500 {
namespace {

// Sprites collide as pairs: 0 with 1, 2 with 3, and so on.
constexpr int pair_count = 4;

// CLXDAT's bits: the playfields with each other, each of them with each pair, and then two pairs.
constexpr int odd_with_pair = 1;
constexpr int even_with_pair = 5;
constexpr int pair_with_pair = 9;
constexpr std::uint16_t playfield_bits = (1U << pair_with_pair) - 1;
constexpr std::array<std::array<int, 2>, 6> couples{
    {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}};

constexpr unsigned plane_enable_shift = 6;
constexpr unsigned odd_sprite_enable_shift = 12;

// The bits of CLXDAT that each set of sprites can have a part in.
constexpr auto bits_by_sprites = [] {
  std::array<std::uint16_t, 256> table{};
  for (unsigned sprites = 0; sprites < table.size(); ++sprites) {
    const auto has = [&](int pair) { return ((sprites >> (2 * pair)) & 3U) != 0 ? 1U : 0U; };
    unsigned bits = 1;
    for (int pair = 0; pair < pair_count; ++pair) {
      bits |= (has(pair) << (odd_with_pair + pair)) | (has(pair) << (even_with_pair + pair));
    }
    for (unsigned i = 0; i < couples.size(); ++i) {
      bits |= (has(couples[i][0]) & has(couples[i][1])) << (pair_with_pair + i);
    }
    table[sprites] = bits;
  }
  return table;
}();

}  // namespace

// Even sprites always take part, and odd ones if CLXCON says so.
void Collisions::write_control(std::uint16_t value) {
  control_ = value;
  taking_part_ = even_sprites;
  for (unsigned pair = 0; pair < pair_count; ++pair) {
    taking_part_ |= ((value >> (odd_sprite_enable_shift + pair)) & 1U) << (2 * pair + 1);
  }
}

// The bits about which these sprites could tell something new.
std::uint16_t Collisions::open_bits(std::uint8_t sprites) const {
  return (bits_by_sprites[sprites & taking_part_] | (bits_by_sprites[sprites] & ~missed_)) &
         ~latch_;
}

bool Collisions::needs_planes(std::uint8_t sprites) const {
  return (open_bits(sprites) & playfield_bits) != 0;
}

[[gnu::flatten]] void Collisions::scan(const PixelLine& line, int from, int end,
                                       Backdrop backdrop) {
  if (open_bits(line.all_sprites) == 0) return;
  // Without sprites only the playfields can meet, and under the border they do not.
  if (line.all_sprites == 0 && backdrop == Backdrop::Border) return;
  for (int block = from / BitRow::block_width; block * BitRow::block_width < end; ++block) {
    if (open_bits(line.sprites_in_block[block]) == 0) continue;
    scan_block({line, block, BitRow::span_in(block, from, end)}, backdrop);
  }
}

// A plane that is left out always matches.
Collisions::Matches Collisions::match(const PixelLine::Planes& planes, int block) const {
  std::array<std::uint64_t, 2> misses{};
  for (unsigned rest = (control_ >> plane_enable_shift) & 0x3fU; rest != 0; rest &= rest - 1) {
    const int plane = std::countr_zero(rest);
    const std::uint64_t wanted = 0 - std::uint64_t{(control_ >> plane) & 1U};
    misses[plane % 2] |= planes[plane].block(block) ^ wanted;
  }
  return {.odd = ~misses[0], .even = ~misses[1]};
}

// In hires a sprite meets the right half of each pixel. In a single playfield it meets the odd
// planes only where the even ones match as well.
Collisions::Matches Collisions::match_for_sprites(const PixelLine& line, int block,
                                                  Backdrop backdrop) const {
  if (backdrop == Backdrop::Border) return {};
  const auto [odd, even] = match(line.half(1), block);
  return {backdrop == Backdrop::DualPlayfield ? odd : odd & even, even};
}

// Sprites meet each other under the border too.
void Collisions::scan_block(Block block, Backdrop backdrop) {
  block.with_sprites = match_for_sprites(block.line, block.index, backdrop);
  block.with_each_other = block.with_sprites.odd & block.with_sprites.even & block.span;
  if (block.line.has_hires && backdrop != Backdrop::Border && (latch_ & 1U) == 0) {
    const Matches left = match(block.line.half(0), block.index);
    block.with_each_other |= left.odd & left.even & block.span;
  }
  const std::uint8_t sprites = block.line.sprites_in_block[block.index];
  if (sprites == 0 && block.with_each_other == 0) return;

  const Hits hits = find_hits(block, sprites & taking_part_, ~latch_);
  if (hits.met != 0) log(block, hits, reg::CLXDAT);
  if ((sprites & ~taking_part_) != 0) {
    Hits missed = find_hits(block, sprites, ~(latch_ | missed_));
    for (unsigned rest = missed.met & hits.met; rest != 0; rest &= rest - 1) {
      const int bit = std::countr_zero(rest);
      const bool came_first = std::bit_width(missed.pixels[bit]) > std::bit_width(hits.pixels[bit]);
      if (!came_first) missed.met &= ~(1U << bit);
    }
    if (missed.met != 0) log(block, missed, reg::CLXCON);
    missed_ |= missed.met;
  }
  latch_ |= hits.met;
}

[[gnu::noinline]] Collisions::Hits Collisions::find_hits(const Block& block, std::uint8_t sprites,
                                                         std::uint16_t wanted) {
  std::array<std::uint64_t, pair_count> pairs{};
  for (unsigned rest = sprites; rest != 0; rest &= rest - 1) {
    const int sprite = std::countr_zero(rest);
    pairs[sprite / 2] |= block.line.opaque(sprite, block.index) & block.span;
  }
  const auto pixels_of = [&](int bit) {
    if (bit < odd_with_pair) return block.with_each_other;
    if (bit < even_with_pair) return pairs[bit - odd_with_pair] & block.with_sprites.odd;
    if (bit < pair_with_pair) return pairs[bit - even_with_pair] & block.with_sprites.even;
    const auto [first, second] = couples[bit - pair_with_pair];
    return pairs[first] & pairs[second];
  };
  Hits hits;
  for (unsigned rest = bits_by_sprites[sprites] & wanted; rest != 0; rest &= rest - 1) {
    const int bit = std::countr_zero(rest);
    hits.pixels[bit] = pixels_of(bit);
    if (hits.pixels[bit] != 0) hits.met |= 1U << bit;
  }
  return hits;
}

std::uint16_t Collisions::objects_at(const Block& block, std::uint64_t pixel) {
  std::uint16_t objects = ((block.with_sprites.odd & pixel) != 0 ? LatchSet::playfield1 : 0) |
                          ((block.with_sprites.even & pixel) != 0 ? LatchSet::playfield2 : 0);
  for (unsigned rest = block.line.sprites_in_block[block.index]; rest != 0; rest &= rest - 1) {
    const int sprite = std::countr_zero(rest);
    if ((block.line.opaque(sprite, block.index) & pixel) != 0) objects |= 1U << sprite;
  }
  return objects;
}

void Collisions::list_objects(const PixelLine& line, int from, int end, Backdrop backdrop,
                              std::span<std::uint16_t, BitRow::width> objects) const {
  for (int index = from / BitRow::block_width; from < end && index * BitRow::block_width < end;
       ++index) {
    const auto add = [&](std::uint64_t pixels, std::uint16_t object) {
      BitRow::for_each_pixel(index, pixels & BitRow::span_in(index, from, end),
                             [&](int x) { objects[x] |= object; });
    };
    const Matches matches = match_for_sprites(line, index, backdrop);
    add(matches.odd, LatchSet::playfield1);
    add(matches.even, LatchSet::playfield2);
    for (unsigned rest = line.sprites_in_block[index]; rest != 0; rest &= rest - 1) {
      const int sprite = std::countr_zero(rest);
      add(line.opaque(sprite, index), 1U << sprite);
    }
  }
}

// Logs each bit at the first pixel that meets it.
[[gnu::noinline]] void Collisions::log(const Block& block, const Hits& hits, Register target) {
  std::array<std::uint16_t, BitRow::block_width> bits_at{};
  std::uint64_t pixels = 0;
  for (unsigned rest = hits.met; rest != 0; rest &= rest - 1) {
    const int bit = std::countr_zero(rest);
    bits_at[std::countl_zero(hits.pixels[bit] | 1U)] |= 1U << bit;
    pixels |= std::bit_floor(hits.pixels[bit]);
  }
  for (; pixels != 0; pixels -= std::bit_floor(pixels)) {
    const std::uint64_t pixel = std::bit_floor(pixels);
    // A lores pixel lasts one CPU clock.
    const int x = block.index * BitRow::block_width + std::countl_zero(pixel);
    const int clocks = std::clamp(x + 1, 0, beam_.line_length() * clocks_per_slot - 1);
    const std::uint16_t bits = bits_at[x % BitRow::block_width];
    // Where only sprites can still meet, the planes are not fetched unless a picture is drawn.
    constexpr std::uint16_t all_sprites = 0xff;
    const std::uint16_t objects =
        objects_at(block, pixel) & ((bits & playfield_bits) != 0 ? UINT16_MAX : all_sprites);
    bus_.frame().latch_sets.push_back({.offset = bus_.offset_of(bus_.slots.line_start) + clocks,
                                       .address = custom_base + target,
                                       .bits = bits,
                                       .objects = objects,
                                       .line = static_cast<std::uint32_t>(beam_.line()),
                                       .x = static_cast<std::uint32_t>(x)});
  }
}

}  // namespace latchtrace::a500
