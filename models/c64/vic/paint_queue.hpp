#pragma once

#include "models/c64/vic/collisions.hpp"
#include "models/c64/vic/painter.hpp"

namespace latchtrace::c64 {

// Takes from the chip and from memory what a Painter needs, and gives it that now or, if the canvas
// is painted later, in a job.
class PaintQueue {
 public:
  PaintQueue(const Revision& revision, const VicRegisters& registers,
             const GraphicsPipeline& graphics, Drawing drawing);

  void set_memory(const VideoMemory& memory);
  // `open` is what the border leaves uncovered.
  void paint(const PixelRun& run, Span open, std::uint8_t sprites_behind);
  // As GraphicsPipeline's.
  void settle(int pixel);
  // A colour register that is written in cycle `now` keeps its value for one more pixel. In an HMOS
  // chip that pixel is light grey.
  void note_colour_write(unsigned index, Cycle now);

  [[nodiscard]] Canvas& canvas() { return painter_.canvas(); }

 private:
  const Revision& revision_;
  const VicRegisters& registers_;
  VideoMemory memory_;  // with the glyphs meant for pictures
  Stroke stroke_;       // these two if it is painted now
  CellRow cells_;
  Cycle stale_pixel_time_ = -1;
  Colours stale_colours_;
  alignas(64) Painter painter_;  // another thread may be using it
};

}  // namespace latchtrace::c64
