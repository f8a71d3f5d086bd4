#pragma once

#include "models/c64/vic/collisions.hpp"

namespace latchtrace::c64 {

// Resolves colours from the runs of pixels that the collisions are taken from.
class Painter {
 public:
  Painter(const Revision& revision, const VicRegisters& registers,
          const GraphicsPipeline& graphics);

  // `open` is what the border leaves uncovered.
  void paint(const PixelRun& run, Span open, std::uint8_t sprites_behind);
  // A colour register that is written in cycle `now` keeps its value for one more pixel.
  void note_colour_write(unsigned index, Cycle now);

  // A copy of the chip's, which differs from it only in being fed the glyphs meant for pictures.
  [[nodiscard]] GraphicsPipeline& graphics() { return graphics_; }
  [[nodiscard]] const Picture& picture() const { return picture_; }

 private:
  struct Dot {
    std::uint8_t ink;  // a colour, or the number of the register that holds it
    std::uint16_t objects;
  };

  void paint_graphics(const PixelRun& run, Span shown);
  void paint_sprite(const Strip& strip, Span shown, bool behind);
  [[nodiscard]] std::uint8_t colour_of(std::uint8_t ink, Cycle pixel_time) const;

  const Revision& revision_;
  const VicRegisters& registers_;
  GraphicsPipeline graphics_;
  std::array<Dot, no_pixel> dots_{};
  Cycle stale_pixel_time_ = -1;
  std::uint8_t stale_register_ = 0;
  std::uint8_t stale_colour_ = 0;
  Picture picture_;
};

}  // namespace latchtrace::c64
