#pragma once

#include <utility>

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// A 6522's timer 1. It counts N, ..., 0, $FFFF and then takes its latch again, in either mode.
class ViaTimer1 {
 public:
  // Returns how often it has come to $FFFF since the last call.
  Cycle catch_up(Cycle now) {
    Cycle underflows = 0;
    if (now > underflow_at_) {
      const Cycle period = Cycle{latch_} + 2;
      const Cycle periods = (now - underflow_at_ - 1) / period + 1;
      underflow_at_ += periods * period;
      underflows = periods - (std::exchange(reported_, false) ? 1 : 0);
    }
    if (now == underflow_at_ && !std::exchange(reported_, true)) ++underflows;
    return underflows;
  }

  // The rest follow catch_up().
  [[nodiscard]] std::uint16_t counter(Cycle now) const { return underflow_at_ - 1 - now; }
  [[nodiscard]] Cycle next_underflow() const {
    return underflow_at_ + (reported_ ? Cycle{latch_} + 2 : 0);
  }
  [[nodiscard]] std::uint16_t latch() const { return latch_; }
  void set_latch_low(std::uint8_t value) { latch_ = (latch_ & 0xff00U) | value; }
  void set_latch_high(std::uint8_t value) { latch_ = (latch_ & 0x00ffU) | (value << 8U); }
  void restart(Cycle now) {
    underflow_at_ = now + latch_ + 2;
    reported_ = false;
  }

  void transfer(StateArchive& archive) {
    archive(underflow_at_, latch_, reported_);
    archive.require_within(0, StateArchive::longest_run, underflow_at_);
  }

 private:
  Cycle underflow_at_ = 0;
  std::uint16_t latch_ = 0xffff;
  bool reported_ = false;
};

// Timer 2. It runs on past zero, but while it clocks the shift register its lower half takes the
// latch as timer 1 does.
class ViaTimer2 {
 public:
  [[nodiscard]] std::uint16_t counter() const { return counter_; }
  // Cycles until the whole counter underflows, unless it clocks the shift register.
  [[nodiscard]] Cycle until_underflow() const { return Cycle{counter_} + (loading_ ? 2 : 1); }

  // `cycles` is at least 1.
  void count(Cycle cycles) { counter_ -= cycles - (std::exchange(loading_, false) ? 1 : 0); }
  // One cycle as the shift register's clock. Returns whether the lower half underflowed.
  bool count_lower_half() {
    if (std::exchange(loading_, false)) {
      counter_ = (counter_ & 0xff00U) | latch_;
      return false;
    }
    loading_ = (counter_-- & 0x00ffU) == 0;
    return loading_;
  }
  // A cycle in which it counts pulses, of which there are none.
  void rest() { loading_ = false; }

  void set_latch(std::uint8_t value) { latch_ = value; }
  void restart(std::uint8_t high) {
    counter_ = (high << 8U) | latch_;
    loading_ = true;
  }

  void transfer(StateArchive& archive) { archive(counter_, latch_, loading_); }

 private:
  std::uint16_t counter_ = 0xffff;
  std::uint8_t latch_ = 0xff;
  bool loading_ = false;  // takes the next cycle
};

}  // namespace latchtrace::c64
