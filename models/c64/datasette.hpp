#pragma once

#include <limits>
#include <vector>

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// A tape deck whose PLAY key is down. The tape moves while the 6510's port drives the motor.
class Datasette {
 public:
  // `pulses` are the cycles from one falling edge to the next, and none is 0.
  Datasette(std::vector<std::uint32_t> pulses, std::size_t position)
      : pulses_(std::move(pulses)), position_(position), left_(length_of_pulse()) {}

  [[nodiscard]] Cycle next_edge() const {
    const bool plays = motor_on_ && position_ < pulses_.size();
    return plays ? since_ + left_ : std::numeric_limits<Cycle>::max();
  }
  void pass_edge() {
    since_ += left_;
    ++position_;
    left_ = length_of_pulse();
  }
  // Every edge up to `now` has been passed.
  void drive_motor(bool on, Cycle now) {
    if (motor_on_ && position_ < pulses_.size()) left_ -= now - since_;
    since_ = now;
    motor_on_ = on;
  }

  void transfer(StateArchive& archive) {
    archive(position_, since_, left_, motor_on_);
    archive.require_within(0, StateArchive::longest_run, since_, left_);
  }

 private:
  [[nodiscard]] Cycle length_of_pulse() const {
    return position_ < pulses_.size() ? pulses_[position_] : 0;
  }

  std::vector<std::uint32_t> pulses_;
  std::uint32_t position_;
  Cycle since_ = 0;
  Cycle left_;  // of this pulse, at `since_`
  bool motor_on_ = false;
};

}  // namespace latchtrace::c64
