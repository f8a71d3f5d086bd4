#pragma once

#include "models/c64/vic/collisions.hpp"
#include "models/canvas.hpp"

namespace latchtrace::c64 {

// Resolves colours from the runs of pixels that the collisions are taken from.
class Painter {
 public:
  Painter(const Revision& revision, const VicRegisters& registers, const GraphicsPipeline& graphics,
          Drawing drawing);

  // `open` is what the border leaves uncovered.
  void paint(const PixelRun& run, Span open, std::uint8_t sprites_behind);
  // A colour register that is written in cycle `now` keeps its value for one more pixel. In an HMOS
  // chip that pixel is light grey.
  void note_colour_write(unsigned index, Cycle now);

  // A copy of the chip's, which differs from it only in being fed the glyphs meant for pictures.
  [[nodiscard]] GraphicsPipeline& graphics() { return graphics_; }
  [[nodiscard]] Canvas& canvas() { return canvas_; }

 private:
  struct Layers {
    const PixelRun& run;
    Span open;
    std::uint8_t sprites_behind;
  };

  // All that decides a row without sprites, but for its cells.
  struct Setting {
    GraphicsPipeline graphics;
    Span open;
    Span fetched;                           // columns
    std::array<std::uint8_t, 5> colours{};  // the border and the backgrounds

    bool operator==(const Setting&) const = default;
  };
  struct PaintedRow {
    std::optional<Setting> setting;
    CellRow cells;
  };

  bool is_as_last_frame(const PixelRun& run, Span open, int row);
  void paint_layers(const Layers& layers, Span pixels, const VicRegisters& colours);
  void paint_graphics(const PixelRun& run, Span pixels, const VicRegisters& colours);
  void paint_cells(const GraphicsFetches& fetches, Span pixels, const VicRegisters& colours);
  void paint_sprite(const Layers& layers, const Strip& strip, Span pixels,
                    const VicRegisters& colours);
  void list_objects(const PixelRun& run, Span pixels, int row);

  const Revision& revision_;
  const VicRegisters& registers_;
  GraphicsPipeline graphics_;
  Canvas canvas_;
  std::vector<PaintedRow> painted_;
  CellRow cells_;  // of the run that is being painted
  // By pixel. It is written many at a time, so what lies right of a span means nothing.
  std::array<std::uint8_t, no_pixel + CellRow::vector_size * pixels_per_column> line_{};
  Cycle stale_pixel_time_ = -1;
  VicRegisters stale_registers_;
};

}  // namespace latchtrace::c64
