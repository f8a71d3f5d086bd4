#pragma once

#include <array>

#include "models/a500/denise/span_cache.hpp"
#include "models/canvas.hpp"

namespace latchtrace::a500 {

inline constexpr unsigned behind_all_sprites = 4;

struct PlayfieldPixel {
  std::uint8_t index = 0;                   // of its colour
  std::uint8_t depth = behind_all_sprites;  // the sprite pairs below this are in front of it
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
  std::array<std::uint32_t, plane_values> palette_{};    // each colour twice

  // Of the span that is being painted.
  std::array<std::array<std::uint8_t, BitRow::width>, 2> bits_{};  // by half and x
  std::array<std::uint16_t, 2 * BitRow::width> colours_{};         // by hires pixel
  std::array<std::uint16_t, BitRow::width> objects_{};
};

}  // namespace latchtrace::a500
