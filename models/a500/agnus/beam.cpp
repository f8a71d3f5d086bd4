#include "models/a500/agnus/beam.hpp"

#include "models/a500/registers.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint32_t long_frame_bit = 0x8000;
constexpr std::uint32_t ntsc_agnus_id = 0x1000;
constexpr std::uint32_t long_line_bit = 0x0080;
constexpr int line_bit_8 = 0x100;
// A frame's steps, each of four clocks at least, must fit in a Frame.
constexpr Cycle longest_frame = Cycle{Frame::max_steps} * 4 - 256;

}  // namespace

BeamCounter::BeamCounter(const Machine& machine, SlotMap& slots)
    : slots_(slots),
      is_ntsc_(machine.lines_alternate),
      long_frame_lines_(static_cast<int>(machine.lines)) {
  begin_frame();
}

void BeamCounter::next_line() {
  slots_.line_start = line_end();
  long_line_ = is_ntsc_ && !long_line_;
  if (line_ < last_line()) return set_line(line_ + 1);
  long_frame_ = long_frame_ != interlaced_;
  begin_frame();
}

void BeamCounter::set_line(int line) {
  line_ = line;
  line_bits_ = position_of(line, long_frame_);
  survey_line();
}

void BeamCounter::survey_line() {
  line_end_ = slots_.line_start + line_length();
  plain_until_ = frozen_position_ ? 0 : line_end_ - column_lead;
  plain_bias_ = line_bits_ + column_lead - slots_.line_start;
}

void BeamCounter::begin_frame() {
  set_line(0);
  frames_.push_back({.origin = slots_.line_start * clocks_per_slot, .first_line_long = long_line_});
  predict_frame_end();
}

void BeamCounter::predict_frame_end() {
  const int lines = std::max(last_line() - line_, 0) + 1;
  const int long_lines = is_ntsc_ ? (lines + (long_line_ ? 1 : 0)) / 2 : 0;
  const Slot end = slots_.line_start + Slot{lines} * short_line + long_lines;
  const Cycle length = end * clocks_per_slot - frames_.back().origin;
  if (length > longest_frame) {
    fail("the program keeps moving the beam back through VPOSW or VHPOSW, which is not modelled");
  }
  frames_.back().length = length;
  open_frame_end_ = open_frame().origin + open_frame().length;
}

void BeamCounter::close_frame() {
  frames_.erase(frames_.begin());
  open_frame_end_ = open_frame().origin + open_frame().length;
}

// With no genlock to restart them, the counters stand still while they wait for an external sync.
// Only what a program reads is frozen, which is how Kickstart looks for a genlock.
void BeamCounter::write_bplcon0(std::uint16_t value, Slot now) {
  interlaced_ = (value & bplcon0::Interlace) != 0;
  if ((value & bplcon0::ExternalSync) == 0) {
    frozen_position_.reset();
  } else {
    frozen_position_ = read_position(now) & ~0xffU;
  }
  survey_line();
}

void BeamCounter::write_vposw(std::uint16_t value) {
  long_frame_ = (value & long_frame_bit) != 0;
  jump_to_line((line_ & 0xff) | ((value & 1) << 8));
}

void BeamCounter::write_vhposw(std::uint16_t value, Slot now) {
  if (!frozen_position_ && (value & 0xffU) != (read_position(now) & 0xffU)) {
    fail("the program moves the beam along its line through VHPOSW, which is not modelled");
  }
  jump_to_line((line_ & line_bit_8) | (value >> 8));
}

void BeamCounter::jump_to_line(int line) {
  set_line(line);
  predict_frame_end();
}

// The line changes two clocks after the column wraps.
std::uint32_t BeamCounter::read_wrapped_position(Slot now) const {
  constexpr int line_lag = 2;
  const int column = slots_.column(now) + column_lead - line_length();
  if (frozen_position_) return *frozen_position_;
  if (column < line_lag) return line_bits_ | column;
  const bool wraps = line_ >= last_line();
  return position_of(wraps ? 0 : line_ + 1, long_frame_ != (wraps && interlaced_)) | column;
}

std::uint32_t BeamCounter::position_of(int line, bool long_frame) const {
  const std::uint32_t flags = (long_frame ? long_frame_bit : 0) | (is_ntsc_ ? ntsc_agnus_id : 0) |
                              (long_line_ ? long_line_bit : 0);
  return (flags << 16U) | (line << 8U);
}

void BeamCounter::transfer(StateArchive& archive) {
  archive(line_, line_bits_, long_line_, long_frame_, interlaced_, frozen_position_,
          open_frame_end_);
  auto count = static_cast<std::uint8_t>(frames_.size());
  archive(count);
  frames_.resize(std::max<std::size_t>(count, 1));
  for (FrameTiming& frame : frames_) archive(frame.origin, frame.length, frame.first_line_long);
  if (!archive.is_restoring()) return;
  archive.require_within(0, 2 * line_bit_8 - 1, line_);
  // Each frame begins where the one before ends, and the beam is in the last.
  Cycle end = frames_.front().origin;
  for (const FrameTiming& frame : frames_) {
    archive.require(frame.origin == end && end <= slots_.line_start * clocks_per_slot &&
                    frame.length <= longest_frame);
    end += frame.length;
  }
  predict_frame_end();
  survey_line();
}

}  // namespace latchtrace::a500
