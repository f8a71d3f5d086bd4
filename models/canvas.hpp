#pragma once

#include <cstring>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "models/model.hpp"

namespace latchtrace {

class Backlog;

// The visible part of a frame, as the video chip's own colour numbers. A CPU's step can outlast a
// frame, on the A500 several, so each is set aside as the beam leaves it, and known by that time.
class Canvas {
 public:
  // `shape` has no pixels. `palette` gives each colour number its own 0xRRGGBB, and must outlive
  // the canvas. A colour number is a byte if the palette allows, and otherwise two.
  Canvas(Picture shape, std::span<const std::uint32_t> palette, Drawing drawing);

  [[nodiscard]] Drawing drawing() const { return drawing_; }
  [[nodiscard]] bool keeps_pictures() const { return drawing_ != Drawing::Digests; }
  [[nodiscard]] const Picture& shape() const { return shape_; }

  // From now on it is painted, and may be asked for digests, only by work of that Backlog.
  void paint_later(Backlog& backlog) { backlog_ = &backlog; }
  [[nodiscard]] Backlog* backlog() const { return backlog_; }

  // Most rows are as they were a frame ago, and then keep their digests.
  template <class Colour>
  void put(std::size_t row, std::size_t column, std::span<const Colour> colours) {
    std::uint8_t* at = &sheet_.colours[row * row_size_ + column * sizeof(Colour)];
    keep(row);
    if (std::memcmp(at, colours.data(), colours.size_bytes()) == 0) return;
    std::memcpy(at, colours.data(), colours.size_bytes());
    rows_[row].changed = true;
  }
  // The beam has crossed the row, and painted what was there.
  void keep(std::size_t row) { rows_[row].crossed = true; }
  // Whether the row has turned black, and nothing has been put there since.
  [[nodiscard]] bool is_blank(std::size_t row) const {
    return rows_[row].blank && !rows_[row].crossed;
  }
  // Only if it keeps_pictures().
  [[nodiscard]] std::span<std::uint16_t> objects(std::size_t row) {
    return std::span(sheet_.objects).subspan(row * shape_.width, shape_.width);
  }

  // Rows that the beam has not crossed in this frame turn black.
  void end_frame(Cycle end);
  // So will all of this frame.
  void black_out_frame() { blacked_out_ = true; }
  void forget_frames_before(Cycle end);

  // Of the frame that ended then, which must be one that has been set aside.
  [[nodiscard]] std::uint64_t digest_of(Cycle end) const { return ended_at(end).digest; }
  // These two only if it keeps_pictures().
  void show(Cycle end, Picture& picture) const { resolve(*ended_at(end).sheet, picture); }
  void show_so_far(Picture& picture) const { resolve(sheet_, picture); }

 private:
  struct Sheet {
    Bytes colours;
    std::vector<std::uint16_t> objects;
  };
  struct RowState {
    bool crossed = false;
    bool changed = true;  // since its digest was taken
    bool blank = false;   // as the frame began
  };
  struct EndedFrame {
    Cycle end;
    std::uint64_t digest;
    std::shared_ptr<const Sheet> sheet;
  };

  void set_aside(Cycle end);
  void drop_before(Cycle end);
  [[nodiscard]] const EndedFrame& ended_at(Cycle end) const;
  void resolve(const Sheet& sheet, Picture& picture) const;

  Picture shape_;
  std::span<const std::uint32_t> palette_;
  Drawing drawing_;
  Backlog* backlog_ = nullptr;
  std::size_t row_size_;  // in bytes
  Sheet sheet_;
  std::vector<RowState> rows_;
  std::vector<std::uint64_t> row_digests_;
  bool blacked_out_ = false;
  std::deque<EndedFrame> ended_;
};

}  // namespace latchtrace
