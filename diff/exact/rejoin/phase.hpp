#pragma once

#include "diff/exact/step_stream.hpp"

namespace latchtrace::exact {

// How far apart the clocks of two runs are, at the instructions that are being compared.
class Phase {
 public:
  Phase(Both<const Header*> headers, const Both<HeldStep>& start);

  // At each pair of instructions.
  void follow(const Both<HeldStep>& steps);
  void note_other_course() { has_slipped_ = has_slipped_ || !has_clocks_; }
  // A first stamp that was late has put one clock ahead.
  void rebase(const Both<HeldStep>& steps);

  // The beam is at the same place of the same frame in both.
  [[nodiscard]] bool agrees() const { return has_clocks_ ? skew_ == 0 : !has_slipped_; }
  // It has been so all along, so that timers agree too.
  [[nodiscard]] bool has_always_agreed() const { return !has_slipped_; }
  // The most by which something that either run has started can be late.
  [[nodiscard]] Cycle widest_skew() const { return widest_skew_; }
  [[nodiscard]] bool has_clocks() const { return has_clocks_; }

  // Since the common start. Without a clock, a guess from the number of instructions.
  [[nodiscard]] Cycle time_of(Side side, const HeldStep& step) const;
  [[nodiscard]] std::optional<Beam> beam_at(Side side, const HeldStep& step, Cycle later) const;
  [[nodiscard]] Cycle frame_length() const { return frame_length_; }

 private:
  Both<const Header*> headers_;
  bool has_clocks_;
  Cycle frame_length_;
  Both<Cycle> origins_{};
  Cycle skew_ = 0;
  Cycle widest_skew_ = 0;
  bool has_slipped_ = false;
};

}  // namespace latchtrace::exact
