#pragma once

#include "models/c64/vic/graphics.hpp"
#include "models/c64/vic/sprite_output.hpp"
#include "models/canvas.hpp"

namespace latchtrace::c64 {

// The colour registers.
class Colours {
 public:
  Colours() = default;
  explicit Colours(const VicRegisters& registers) {
    std::memcpy(values_.data(), &registers.values[vic_register::BorderColour], values_.size());
  }

  [[nodiscard]] std::uint8_t operator[](unsigned index) const {
    return values_[index - vic_register::BorderColour] & 15U;
  }
  void set(unsigned index, std::uint8_t value) {
    values_[index - vic_register::BorderColour] = value;
  }

 private:
  std::array<std::uint8_t, 16> values_{};
};

// Pixels of one line during which nothing was written, with all that decides their colours.
struct Stroke {
  int line = 0;
  Span pixels;
  Span open;  // what the border leaves uncovered
  std::uint8_t sprites_behind = 0;
  std::span<const Strip> strips;
  FetchedCells fetches;
  Colours colours;
  const Colours* of_first_pixel = nullptr;  // if that has others
};

// For GraphicsPipeline::settle().
struct NewMode {
  VicRegisters registers;
  int pixel = 0;
};

// Resolves colours from the runs of pixels that the collisions are taken from.
class Painter {
 public:
  Painter(const Revision& revision, const GraphicsPipeline& graphics, Drawing drawing);

  void paint(const Stroke& stroke);
  void settle(const NewMode& mode) { graphics_.settle(revision_, mode.registers, mode.pixel); }

  [[nodiscard]] Canvas& canvas() { return canvas_; }

 private:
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

  void paint_row(const Stroke& stroke);
  bool is_as_last_frame(const Stroke& stroke, int row);
  void paint_layers(const Stroke& stroke, Span pixels, const Colours& colours);
  void paint_graphics(const Stroke& stroke, Span pixels, const Colours& colours);
  void paint_cells(const FetchedCells& fetches, Span pixels, const Colours& colours);
  void paint_sprite(const Stroke& stroke, const Strip& strip, Span pixels, const Colours& colours);
  void list_objects(const Stroke& stroke, Span pixels, int row);

  Canvas canvas_;
  const Revision& revision_;
  std::vector<PaintedRow> painted_;
  // A copy of the chip's, which differs from it only in being fed the glyphs meant for pictures.
  GraphicsPipeline graphics_;
  // By pixel. It is written many at a time, so what lies right of a span means nothing.
  std::array<std::uint8_t, no_pixel + CellRow::vector_size * pixels_per_column> line_{};
};

}  // namespace latchtrace::c64
