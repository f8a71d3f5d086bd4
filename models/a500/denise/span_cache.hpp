#pragma once

#include <array>
#include <utility>
#include <vector>

#include "models/a500/denise/pixel_line.hpp"

namespace latchtrace::a500 {

// The registers that turn a pixel's bits into a colour.
struct ColourRules {
  std::array<std::uint16_t, 32> palette{};
  std::uint16_t mode = 0;        // BPLCON0
  std::uint16_t priorities = 0;  // BPLCON2
  std::uint16_t attached = 0;    // a bit for each sprite

  bool operator==(const ColourRules&) const = default;
};

// Pixels of one line: the border up to `border_end`, and from there the window.
struct PaintSpan {
  int from = 0;
  int border_end = 0;
  int end = 0;

  bool operator==(const PaintSpan&) const = default;
};

// What each row's long spans were last painted from. One that is the same need not be painted.
class SpanCache {
 public:
  explicit SpanCache(std::size_t rows) : rows_(rows) {}

  // Spans come from left to right. If the row still shows this one, `held` becomes what painting it
  // would leave. Otherwise it must be painted, and note_held() called.
  bool recalls(std::size_t row, PaintSpan span, const ColourRules& rules, const PixelLine& pixels,
               std::uint16_t& held);
  void note_held(std::uint16_t held);
  void end_row(std::size_t row) { rows_[row].valid = std::exchange(next_, 0); }
  void forget(std::size_t row) { rows_[row].valid = 0; }

 private:
  struct Entry {
    PaintSpan span;
    ColourRules rules;
    std::uint16_t held_before = 0;
    std::uint16_t held_after = 0;
    PixelLine pixels;
  };

  struct Row {
    std::vector<Entry> entries;
    std::size_t valid = 0;  // any further ones have been painted over
  };

  std::vector<Row> rows_;
  std::size_t next_ = 0;  // the entry of this row
  Entry* being_painted_ = nullptr;
};

}  // namespace latchtrace::a500
