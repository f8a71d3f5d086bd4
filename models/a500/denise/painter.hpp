#pragma once

#include <array>

#include "models/a500/denise/pixel_line.hpp"
#include "models/model.hpp"

namespace latchtrace::a500 {

// The registers that turn a pixel's bits into a colour.
struct ColourRules {
  std::array<std::uint16_t, 32> palette{};
  std::uint16_t mode = 0;        // BPLCON0
  std::uint16_t priorities = 0;  // BPLCON2
  std::uint16_t attached = 0;    // a bit for each sprite
};

// Denise's priority logic and palette.
class Painter {
 public:
  explicit Painter(const Machine& machine);

  // By x, for the pixels that are painted next. Painting clears them.
  [[nodiscard]] std::span<std::uint16_t, BitRow::width> objects() { return objects_; }
  // Both paint from `from` up to `end`.
  void paint_border(const ColourRules& rules, int line, int from, int end);
  void paint(const ColourRules& rules, const PixelLine& pixels, int line, int from, int end);

  [[nodiscard]] const Picture& picture() const { return picture_; }

 private:
  [[nodiscard]] std::uint16_t playfield_colour(const ColourRules& rules, unsigned bits,
                                               unsigned index) const;
  void plot(int line, int x, std::array<std::uint16_t, 2> halves);

  Picture picture_;
  std::array<std::uint16_t, BitRow::width> objects_{};
  std::uint16_t held_ = 0;  // the colour that hold-and-modify goes on from
};

}  // namespace latchtrace::a500
