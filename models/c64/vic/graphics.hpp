#pragma once

// From the graphics fetches to pixels. Nothing is fetched or decoded until someone asks for it.

#include "models/c64/vic/registers.hpp"
#include "models/c64/vic/revision.hpp"
#include "models/c64/vic/shift_register.hpp"
#include "models/c64/vic/video_memory.hpp"

namespace latchtrace::c64 {

// What makes eight pixels.
struct Cell {
  std::uint8_t pattern = 0;
  std::uint8_t code = 0;
  std::uint8_t colour = 0;
  std::uint8_t guessed = 0;  // 1 if the pattern is from a stand-in for the character ROM

  [[nodiscard]] Cell blank() const { return {.code = code, .colour = colour}; }
  bool operator==(const Cell&) const = default;
};

// The codes and colours that the last bad line fetched.
struct MatrixRow {
  static constexpr unsigned capacity = 64;  // of which 40 are used

  std::array<std::uint8_t, capacity> codes{};
  std::array<std::uint8_t, capacity> colours{};
};

// The cells of a line, field by field. Each is padded to be read in vectors from any cell on.
struct CellRow {
  static constexpr std::size_t size = column::graphics_fetch_end - column::first_graphics_fetch;
  static constexpr std::size_t vector_size = 16;

  using Field = std::array<std::uint8_t, size + vector_size>;

  Field patterns{};
  Field codes{};
  Field colours{};
};

// Where in a span of columns graphics are fetched.
struct FetchSpan {
  int span_start = 0;
  Span columns;         // those of the span that fetch
  bool blanked = true;  // by the upper or lower border

  [[nodiscard]] bool shows(int at) const { return !blanked && columns.covers(at); }
  [[nodiscard]] bool shows_any() const { return !blanked && !columns.empty(); }
};

// The graphics fetches in one span of columns.
struct GraphicsFetches : FetchSpan {
  static constexpr unsigned counter_mask = 0x3ff;

  const VideoMemory* memory = nullptr;
  const VicRegisters* registers = nullptr;
  const MatrixRow* matrix = nullptr;
  // In the first of the columns.
  unsigned counter = 0;
  unsigned index = 0;
  unsigned row = 0;
  std::uint8_t earlier_mode = 0;  // of $D011, a cycle before
  bool mode_lags = false;         // an HMOS chip fetches by that alone
  bool idle = true;

  [[nodiscard]] int scroll() const { return registers->scroll_x(); }
  [[nodiscard]] unsigned address(int at) const;
  [[nodiscard]] Cell cell(int at) const;
  // The same, when its pattern has gone by.
  [[nodiscard]] Cell blank_cell(int at) const {
    if (idle) return {};
    const unsigned entry = (index + at - columns.first) % MatrixRow::capacity;
    return {.code = matrix->codes[entry], .colour = matrix->colours[entry]};
  }
  // The same for all of `columns` at once, from `source`.
  void cells(const VideoMemory& source, CellRow& into) const;

 private:
  [[nodiscard]] unsigned address_in_mode(int at, std::uint8_t mode) const;
};

// The same once they have been made, for a painter that has no sight of memory.
struct FetchedCells : FetchSpan {
  std::uint8_t scroll_x = 0;
  const CellRow* row = nullptr;  // if it shows any

  [[nodiscard]] int scroll() const { return scroll_x; }
  [[nodiscard]] Cell cell(int at) const {
    const std::size_t i = at - columns.first;
    return {row->patterns[i], row->codes[i], row->colours[i]};
  }
  [[nodiscard]] Cell blank_cell(int at) const { return cell(at).blank(); }
};

// The mode bits as they have reached the pixels, which is part of a cycle after a write.
struct GraphicsMode {
  std::uint8_t control = 0;  // control1::Mode
  bool multicolour_palette = false;
  bool multicolour_pairs = false;

  // In a cell's colour.
  static constexpr std::uint8_t multicolour_character = 0x08;

  [[nodiscard]] ShiftRegister::Format format_of(const Cell& cell) const {
    const bool may_pair =
        (control & control1::Bitmap) != 0 || (cell.colour & multicolour_character) != 0;
    if (!may_pair) return ShiftRegister::Format::BitsAsThree;
    return multicolour_pairs ? ShiftRegister::Format::Pairs : ShiftRegister::Format::BitsAsTwo;
  }

  bool operator==(const GraphicsMode&) const = default;
  void transfer(StateArchive& archive) { archive(control, multicolour_palette, multicolour_pairs); }
};

struct Foreground {
  PixelMask pixels = 0;
  PixelMask guessed = 0;  // whole cells, whether their stand-in pixels are set or not
};

// A fetched cell waits for two cycles and the horizontal scroll, then enters a shift register.
// `Fetches` is GraphicsFetches or FetchedCells.
class GraphicsPipeline {
 public:
  // The pixels of one cell that lie in a span.
  struct Piece {
    Span span;
    Pixels pixels;
    Cell cell;
  };

  // Visits the pieces of `wanted`. The pipeline stands at pixel `now`, which is not after them.
  template <class Fetches, class Visit>
  void scan(const Fetches& fetches, int now, Span wanted, Visit visit) const {
    shift(fetches, now, wanted, visit);
  }
  // The 64 pixels from `wanted.first`, as far as `wanted` reaches.
  template <class Fetches>
  [[nodiscard]] Foreground foreground(const Fetches& fetches, int now, Span wanted) const;

  // The part of `wanted` that whole cells fill which these fetches brought, and need no scan().
  [[nodiscard]] Span whole_cells(const FetchSpan& fetches, Span wanted) const {
    if (fetches.blanked) return {};
    const Span inner = columns_shown_in({wanted.first + pixels_per_column - 1, wanted.end});
    const Span columns = inner.within(fetches.columns);
    return {(columns.first + delay) * pixels_per_column + scroll_,
            (columns.end + delay) * pixels_per_column + scroll_};
  }
  // The columns in which the cells at the two ends of `pixels` were fetched.
  [[nodiscard]] Span columns_shown_in(Span pixels) const {
    return {(pixels.first - scroll_) / pixels_per_column - delay,
            (pixels.end - scroll_) / pixels_per_column - delay};
  }

  // Moves on to the end of `pixels`, which is not the end of the span.
  template <class Fetches>
  void pass(const Fetches& fetches, Span pixels);
  // Moves on to the end of `pixels` and of the span.
  template <class Fetches>
  void finish(const Fetches& fetches, Span pixels) {
    // Outside these columns the last cell has gone by and the first is yet to come.
    constexpr Span in_use{column::first_graphics_fetch + 1, column::graphics_fetch_end + 3};
    const int end = pixels.end / pixels_per_column;
    if (in_use.covers(end)) {
      finish_among_cells(fetches, pixels);
    } else {
      const Cell last = fetched_in(fetches, end - 1).blank();
      waiting_ = {last, last};
      shifter_ = {.cell = last};
    }
    if (fetches.shows_any()) scroll_ = fetches.scroll();
  }

  [[nodiscard]] const GraphicsMode& mode() const { return mode_; }
  [[nodiscard]] int scroll() const { return scroll_; }
  [[nodiscard]] bool follows(const VicRegisters& registers) const;
  // Takes over what reaches it of a new mode just before pixel 0..8 of the cycle after the write.
  void settle(const Revision& revision, const VicRegisters& registers, int pixel);

  bool operator==(const GraphicsPipeline&) const = default;
  void transfer(StateArchive& archive);

 private:
  struct Shifter {
    ShiftRegister bits;
    Cell cell;

    bool operator==(const Shifter&) const = default;
  };

  static constexpr int delay = 2;

  template <class Fetches>
  [[nodiscard]] Cell fetched_in(const Fetches& fetches, int at) const {
    if (at < fetches.span_start) return waiting_[at - fetches.span_start + delay];
    if (fetches.shows(at)) return fetches.cell(at);
    const int last = fetches.columns.end - 1;
    return at > last && fetches.shows(last) ? fetches.blank_cell(last) : waiting_.back().blank();
  }
  template <class Fetches>
  void finish_among_cells(const Fetches& fetches, Span pixels);

  // Each load sets the whole shifter, so the walk may begin at the last load before `wanted`.
  template <class Fetches, class Visit>
  Shifter shift(const Fetches& fetches, int now, Span wanted, Visit visit) const {
    const auto phase_of = [this](int pixel) { return (pixel - scroll_) & (pixels_per_column - 1); };
    Shifter shifter = shifter_;
    for (int pixel = std::max(now, wanted.first - phase_of(wanted.first)); pixel < wanted.end;) {
      if (phase_of(pixel) == 0) {
        shifter.cell = fetched_in(fetches, pixel / pixels_per_column - delay);
        shifter.bits.load(std::uint32_t{shifter.cell.pattern} << 24U);
      }
      const Span span{pixel, std::min(wanted.end, pixel + pixels_per_column - phase_of(pixel))};
      const Pixels pixels = shifter.bits.output(mode_.format_of(shifter.cell));
      shifter.bits.shift(pixels, span.size());
      visit(Piece{span, pixels.first(span.size()), shifter.cell});
      pixel = span.end;
    }
    return shifter;
  }

  std::array<Cell, delay> waiting_{};  // fetched just before the span
  Shifter shifter_;
  GraphicsMode mode_;
  std::uint8_t scroll_ = 0;
};

template <class Fetches>
Foreground GraphicsPipeline::foreground(const Fetches& fetches, int now, Span wanted) const {
  Foreground found;
  scan(fetches, now, wanted, [&](const Piece& piece) {
    const int distance = wanted.first - piece.span.first;
    found.pixels |= seen_from(piece.pixels.high, distance);
    if (piece.cell.guessed != 0)
      found.guessed |= seen_from(first_pixels(piece.span.size()), distance);
  });
  return found;
}

template <class Fetches>
void GraphicsPipeline::pass(const Fetches& fetches, Span pixels) {
  shifter_ = shift(fetches, pixels.first, {pixels.end - 1, pixels.end}, [](const Piece&) {});
}

template <class Fetches>
[[gnu::noinline]] void GraphicsPipeline::finish_among_cells(const Fetches& fetches, Span pixels) {
  pass(fetches, pixels);
  const int end = pixels.end / pixels_per_column;
  waiting_ = {fetched_in(fetches, end - 2), fetched_in(fetches, end - 1)};
}

}  // namespace latchtrace::c64
