#pragma once

#include <array>
#include <cstring>

#include "models/a500/denise/span_cache.hpp"
#include "models/canvas.hpp"

namespace latchtrace::a500 {

inline constexpr unsigned behind_all_sprites = 4;

struct PlayfieldPixel {
  std::uint8_t index = 0;                   // of its colour
  std::uint8_t depth = behind_all_sprites;  // the sprite pairs below this are in front of it
};

using TwoBlocks = std::uint64_t __attribute__((vector_size(16)));

// The bits of all planes at each pixel of a line, in the order in which a transposition leaves
// them.
class PixelBits {
 public:
  // The pixels of a group lie `stride` bytes apart, the leftmost last.
  static constexpr int group = 8;
  static constexpr std::ptrdiff_t stride = BitRow::width / group;

  // Of two blocks from `x` on, where row n has each group's pixel n from the right.
  void put(int x, const std::array<TwoBlocks, group>& rows) {
    static_assert(std::endian::native == std::endian::little);
#pragma GCC unroll 8
    for (int row = 0; row < group; ++row)
      std::memcpy(&bytes_[row * stride + x / group], &rows[row], sizeof(TwoBlocks));
  }
  const std::uint8_t& operator[](unsigned x) const {
    return bytes_[(group - 1 - x % group) * stride + (x / group ^ (group - 1))];
  }

 private:
  std::array<std::uint8_t, BitRow::width> bytes_{};
};

// Denise's priority logic and palette.
class Painter {
 public:
  Painter(const Machine& machine, Drawing drawing);

  [[nodiscard]] bool shows(int line) const {
    return line - canvas_.shape().first_line < canvas_.shape().height;
  }
  // By x, for the pixels that are painted next. Painting clears them.
  [[nodiscard]] std::span<std::uint16_t, BitRow::width> objects() { return objects_; }
  // `line` is one that it shows().
  void paint(const ColourRules& rules, const PixelLine& pixels, int line, PaintSpan span);
  void end_line(int line);

  [[nodiscard]] Canvas& canvas() { return canvas_; }

 private:
  static constexpr std::size_t plane_values = 1U << plane_count;

  void follow(const ColourRules& rules);
  void decode_priorities();
  void paint_border(int from, int end);
  void paint_playfields(const PixelLine& pixels, int from, int end);
  template <class Colours>
  void paint_lores(int from, int end, Colours colours_of);
  std::uint16_t modify_held(unsigned bits);
  void paint_sprites(const PixelLine& pixels, int from, int end);
  void paint_pair(const PixelLine& pixels, unsigned pair, int x);
  void hand_over(std::size_t row, PaintSpan span);

  Canvas canvas_;
  SpanCache cache_;
  std::uint16_t held_ = 0;  // the colour that hold-and-modify goes on from

  // The rules that were last used, and what follows from them.
  ColourRules rules_;
  std::array<PlayfieldPixel, plane_values> playfields_;  // by the bits of the planes
  bool bits_are_indices_ = false;
  std::array<std::uint32_t, plane_values> palette_{};  // each colour twice

  // Of the span that is being painted.
  std::array<PixelBits, 2> bits_;                           // by half
  std::array<std::uint16_t, 2 * BitRow::width> colours_{};  // by hires pixel
  std::array<std::uint16_t, BitRow::width> objects_{};
};

}  // namespace latchtrace::a500
