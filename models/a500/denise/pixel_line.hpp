#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "models/a500/registers.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::a500 {

// One bit for each lores pixel of a line, in the coordinates of the sprite position registers.
class BitRow {
 public:
  static constexpr int block_width = 64;
  static constexpr int blocks = 8;
  static constexpr int width = blocks * block_width;

  // The leftmost pixel is the top bit.
  [[nodiscard]] std::uint64_t block(int index) const { return blocks_[index]; }
  [[nodiscard]] unsigned at(int x) const { return (block(x / block_width) >> (~x & 63)) & 1U; }

  // Replaces `count` pixels, from 1 to 64, with the top bits of `bits`.
  void put(int x, std::uint64_t bits, int count) {
    const std::uint64_t mask = ~std::uint64_t{0} << (block_width - count);
    const unsigned shift = static_cast<unsigned>(x) % block_width;
    std::uint64_t* at = &blocks_[static_cast<unsigned>(x) / block_width % blocks];
    bits &= mask;
    at[0] = (at[0] & ~(mask >> shift)) | (bits >> shift);
    at[1] = (at[1] & ~(mask << 1U << (63 - shift))) | (bits << 1U << (63 - shift));
  }

  // The same for any count. `next()` gives 64 pixels at a time. Pixels past the row's end are lost.
  template <class Source>
  void put_run(int x, int count, Source next) {
    const unsigned shift = static_cast<unsigned>(x) % block_width;
    std::uint64_t* at = &blocks_[static_cast<unsigned>(x) / block_width];
    std::uint64_t carried = *at & ~(~std::uint64_t{0} >> shift);
    count = std::min(count, width - x);
    for (; count >= block_width; count -= block_width, x += block_width) {
      const std::uint64_t bits = next();
      *at++ = std::exchange(carried, bits << 1U << (63 - shift)) | (bits >> shift);
    }
    *at = carried | (*at & (~std::uint64_t{0} >> shift));
    if (count > 0) put(x, next(), count);
  }

  // The pixels of a block that lie from `from` up to `end`. Some must.
  static constexpr std::uint64_t span_in(int index, int from, int end) {
    const int first = std::max(from - index * block_width, 0);
    const int last = std::min(end - index * block_width, block_width) - 1;
    return (~std::uint64_t{0} >> first) & (~std::uint64_t{0} << (block_width - 1 - last));
  }

  // Visits the x of each of a block's pixels, from the right.
  template <class Visit>
  static void for_each_pixel(int index, std::uint64_t pixels, Visit visit) {
    for (; pixels != 0; pixels &= pixels - 1)
      visit((index + 1) * block_width - 1 - std::countr_zero(pixels));
  }

 private:
  std::array<std::uint64_t, blocks + 1> blocks_{};
};

// Which rows of a PixelLine have pixels.
struct LineContents {
  // A bit for each sprite that may have pixels there.
  std::array<std::uint8_t, BitRow::blocks + 1> sprites_in_block{};
  std::uint8_t all_sprites = 0;
  bool has_planes = false;
  bool has_hires = false;
};

// What Denise's shift registers put out during one line. Collisions and colours both come from it.
struct PixelLine : LineContents {
  using Planes = std::array<BitRow, plane_count>;

  // The left or the right hires pixel of each lores one.
  [[nodiscard]] const Planes& half(int right) const { return halves[has_hires ? right : 0]; }

  [[nodiscard]] std::uint64_t opaque(int sprite, int block) const {
    return sprites[sprite][0].block(block) | sprites[sprite][1].block(block);
  }

  template <class Visit>
  void for_each_sprite(Visit visit) const {
    for (unsigned rest = all_sprites; rest != 0; rest &= rest - 1) visit(std::countr_zero(rest));
  }

  [[nodiscard]] bool shows_same(const PixelLine& other) const {
    const auto same = [](const auto& a, const auto& b) {
      return std::memcmp(&a, &b, sizeof a) == 0;
    };
    bool is_same = has_hires == other.has_hires && all_sprites == other.all_sprites &&
                   same(halves[0], other.halves[0]) &&
                   (!has_hires || same(halves[1], other.halves[1]));
    for_each_sprite(
        [&](int sprite) { is_same = is_same && same(sprites[sprite], other.sprites[sprite]); });
    return is_same;
  }

  // No more than shows_same() looks at.
  void copy_shown(const PixelLine& other) {
    has_hires = other.has_hires;
    all_sprites = other.all_sprites;
    halves[0] = other.halves[0];
    if (has_hires) halves[1] = other.halves[1];
    for_each_sprite([&](int sprite) { sprites[sprite] = other.sprites[sprite]; });
  }

  // Those rows one after the other.
  [[nodiscard]] std::size_t packed_size() const {
    std::size_t rows = ((has_planes ? 1 : 0) + (has_hires ? 1 : 0)) * std::size_t{plane_count};
    for_each_sprite([&](int /*sprite*/) { rows += 2; });
    return rows;
  }
  void pack(BitRow* rows) const {
    for_each_row(*this, [&](const BitRow& row) { new (rows++) BitRow(row); });
  }
  void unpack(const LineContents& contents, const BitRow* rows) {
    clear();
    static_cast<LineContents&>(*this) = contents;
    for_each_row(*this, [&](BitRow& row) { row = *rows++; });
  }

  void clear() {
    for_each_row(*this, [](BitRow& row) { row = {}; });
    static_cast<LineContents&>(*this) = {};
  }

  // Row by row, which the compiler does not turn into a string instruction that is slow to start.
  template <class Self, class Visit>
  static void for_each_row(Self& line, Visit visit) {
    const auto visit_all = [&](auto& rows) {
#pragma GCC unroll 6
      for (auto& row : rows) visit(row);
    };
    if (line.has_planes) visit_all(line.halves[0]);
    if (line.has_hires) visit_all(line.halves[1]);
    line.for_each_sprite([&](int sprite) { visit_all(line.sprites[sprite]); });
  }

  void transfer(StateArchive& archive) {
    archive(halves, sprites, sprites_in_block, all_sprites, has_planes, has_hires);
  }

  std::array<Planes, 2> halves;
  std::array<std::array<BitRow, 2>, sprite_count> sprites;
};

}  // namespace latchtrace::a500
