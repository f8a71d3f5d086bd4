#pragma once

#include "models/c64/vic/fetch_log.hpp"

namespace latchtrace::c64 {

// Bad lines, and the counters that walk the video matrix.
class Matrix {
 public:
  static constexpr int first_bad_line = 0x30;
  static constexpr int last_bad_line = 0xf7;

  Matrix(const Revision& revision, const VicRegisters& registers, const VideoMemory& memory,
         FetchLog& log)
      : registers_(registers), log_(log), fetches_{{}, &memory, &registers, &row_buffer_} {
    fetches_.mode_lags = revision.hmos;
  }

  void begin_frame() { counter_ = row_start_ = 0; }
  // `raster` is the line that ends.
  void end_line(int raster) {
    compare_enable(raster);
    if (raster == last_bad_line) enabled_ = false;
    bad_line_ = false;
  }
  // In the second half of every cycle. A line is bad for as long as the comparison holds.
  void compare_line(int raster, int in_column) {
    compare_enable(raster);
    const bool was_bad = std::exchange(bad_line_, enabled_ && raster % 8 == registers_.scroll_y());
    if (!bad_line_) return;
    if (!was_bad) bus_granted_ = std::max(in_column, column::bad_line_request) + bus_notice;
    idle_ = false;
  }

  // Fixes what the columns' graphics fetches see. compare_line() may come before run().
  void begin(Span columns, bool blanked) {
    fetches_.span_start = columns.first;
    fetches_.columns = columns.within({column::first_graphics_fetch, column::graphics_fetch_end});
    fetches_.idle = idle_;
    fetches_.blanked = blanked;
    fetches_.earlier_mode = std::exchange(earlier_mode_, registers_[vic_register::Control1]);
  }
  // `cpu_data` is what a fetch finds in place of a colour while the CPU still has the bus.
  void run(Line line, Span columns, std::uint8_t cpu_data) {
    if (columns.covers(column::load_counter)) {
      counter_ = row_start_;
      index_ = 0;
      if (bad_line_) row_ = 0;
    }
    fetches_.counter = counter_;
    fetches_.index = index_;
    fetches_.row = row_;
    if (bad_line_) fetch_row(line, columns, cpu_data);
    if (!fetches_.idle && !fetches_.columns.empty()) {
      counter_ = (counter_ + fetches_.columns.size()) & GraphicsFetches::counter_mask;
      index_ += fetches_.columns.size();
      if (!fetches_.blanked) log_.graphics(fetches_, line.start);
    }
    if (columns.covers(column::advance_row)) advance_row();
  }

  // Those of the latest span.
  [[nodiscard]] const GraphicsFetches& fetches() const { return fetches_; }
  [[nodiscard]] bool bad_lines_enabled() const { return enabled_; }
  [[nodiscard]] bool may_fetch_bitmap() const {
    return ((earlier_mode_ | registers_[vic_register::Control1]) & control1::Bitmap) != 0;
  }

  void describe(std::vector<ChipValue>& values) const;
  void transfer(StateArchive& archive);

 private:
  static constexpr unsigned last_row = 7;

  void compare_enable(int raster) {
    if (raster == first_bad_line && registers_.has1(control1::DisplayEnable)) enabled_ = true;
  }
  void advance_row() {
    if (row_ == last_row) {
      row_start_ = counter_;
      idle_ = !bad_line_;
    }
    if (!idle_) row_ = (row_ + 1) & last_row;
  }
  void fetch_row(Line line, Span columns, std::uint8_t cpu_data);

  const VicRegisters& registers_;
  FetchLog& log_;
  MatrixRow row_buffer_;
  GraphicsFetches fetches_;
  std::uint16_t counter_ = 0;     // VC
  std::uint16_t row_start_ = 0;   // VCBASE
  std::uint8_t index_ = 0;        // VMLI
  std::uint8_t row_ = 0;          // RC
  std::uint8_t bus_granted_ = 0;  // the first column in which this bad line's fetches succeed
  std::uint8_t earlier_mode_ = 0;
  bool enabled_ = false;
  bool bad_line_ = false;
  bool idle_ = true;
};

}  // namespace latchtrace::c64
