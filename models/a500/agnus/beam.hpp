#pragma once

#include <vector>

#include "machines/machine.hpp"
#include "models/a500/chip_bus.hpp"

namespace latchtrace::a500 {

// Agnus's line and frame counters.
class BeamCounter {
 public:
  BeamCounter(const Machine& machine, SlotMap& slots);

  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] int line_length() const { return short_line + (long_line_ ? 1 : 0); }
  [[nodiscard]] Slot line_end() const { return line_end_; }
  [[nodiscard]] bool on_last_line() const { return line_ == last_line(); }
  [[nodiscard]] bool in_long_frame() const { return long_frame_; }
  // The first line after the vertical blank.
  [[nodiscard]] int first_sprite_line() const { return is_ntsc_ ? 19 : 25; }

  void next_line();
  void write_bplcon0(std::uint16_t value, Slot now);
  void write_vposw(std::uint16_t value);
  void write_vhposw(std::uint16_t value, Slot now);
  // VPOSR, then VHPOSR. The counters run ahead of the slots that they name.
  [[nodiscard]] std::uint32_t read_position(Slot now) const {
    return is_plain_at(now) ? plain_position(now) : read_wrapped_position(now);
  }
  // Whether the counters have neither wrapped nor stopped.
  [[nodiscard]] bool is_plain_at(Slot now) const { return now < plain_until_; }
  [[nodiscard]] Slot plain_until() const { return plain_until_; }
  [[nodiscard]] std::uint32_t plain_position(Slot now) const { return plain_bias_ + now; }

  // The log stays with a frame until the CPU's step ends, which a long blit can put off for
  // several frames. This is the oldest frame that has not been closed.
  [[nodiscard]] const FrameTiming& open_frame() const { return frames_.front(); }
  [[nodiscard]] Cycle open_frame_end() const { return open_frame_end_; }
  void close_frame();

  void transfer(StateArchive& archive);

 private:
  static constexpr int short_line = 227;
  static constexpr int column_lead = 5;

  [[nodiscard]] int last_line() const { return long_frame_lines_ - (long_frame_ ? 1 : 2); }
  [[nodiscard]] std::uint32_t position_of(int line, bool long_frame) const;
  [[nodiscard]] std::uint32_t read_wrapped_position(Slot now) const;
  void survey_line();
  void set_line(int line);
  void begin_frame();
  void jump_to_line(int line);
  void predict_frame_end();

  SlotMap& slots_;
  bool is_ntsc_;
  int long_frame_lines_;

  int line_ = 0;
  std::uint32_t line_bits_ = 0;  // the position at column 0
  bool long_line_ = false;
  bool long_frame_ = true;
  bool interlaced_ = false;
  std::optional<std::uint32_t> frozen_position_;
  std::vector<FrameTiming> frames_;
  Cycle open_frame_end_ = 0;

  // These follow from the rest.
  Slot line_end_ = 0;
  Slot plain_until_ = 0;
  std::uint32_t plain_bias_ = 0;  // a position less its slot
};

}  // namespace latchtrace::a500
