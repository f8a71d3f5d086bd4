#pragma once

#include "models/c64/vic/registers.hpp"
#include "models/c64/vic/revision.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// The border's two flip-flops. They change only where the beam equals an edge, so a program that
// moves an edge past the beam keeps the border open. The main one only covers the picture; the
// vertical one also blanks the graphics, so that nothing collides with them.
class Border {
 public:
  // In the second half of every cycle.
  void compare_line(const VicRegisters& registers, int raster) {
    const int top = registers.has1(control1::Rows25) ? 51 : 55;
    if (raster == top && registers.has1(control1::DisplayEnable)) vertical_ = vertical_due_ = false;
    compare_bottom(registers, raster);
  }
  void begin_line() { vertical_ = vertical_due_; }

  // Returns the pixels that the border leaves open, which may reach beyond the columns.
  Span run(const VicRegisters& registers, int raster, Span columns) {
    const bool wide = registers.has2(control2::Columns40);
    const int left = wide ? column::open_wide_border : column::open_narrow_border;
    const int right = wide ? column::close_wide_border : column::close_narrow_border;
    const int lag = wide ? pixels_per_column : pixels_per_column - 1;
    Span open{main_ ? no_pixel : 0, no_pixel};
    if (columns.covers(left)) {
      compare_bottom(registers, raster);
      vertical_ = vertical_due_;
      if (!vertical_) open.first = std::min(open.first, left * pixels_per_column + lag);
      main_ = main_ && vertical_;
    }
    if (columns.covers(right)) {
      open.end = right * pixels_per_column + lag;
      main_ = true;
    }
    return open;
  }

  [[nodiscard]] bool blanks_graphics() const { return vertical_; }
  [[nodiscard]] bool about_to_blank() const { return vertical_due_ != vertical_; }
  [[nodiscard]] bool covers_picture() const { return main_; }

  void transfer(StateArchive& archive) { archive(main_, vertical_, vertical_due_); }

 private:
  void compare_bottom(const VicRegisters& registers, int raster) {
    if (raster == (registers.has1(control1::Rows25) ? 251 : 247)) vertical_due_ = true;
  }

  bool main_ = true;
  bool vertical_ = true;
  bool vertical_due_ = true;  // takes effect at the left edge or the start of a line
};

}  // namespace latchtrace::c64
