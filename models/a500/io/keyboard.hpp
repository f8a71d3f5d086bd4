#pragma once

#include <optional>

#include "models/a500/chip_bus.hpp"

namespace latchtrace::a500 {

// Sends key codes to CIA A's serial port, each after the one before it has been acknowledged or
// given up on.
class Keyboard {
 public:
  void change_key(std::uint8_t code, bool down, Slot now) {
    // On the wire the bits are inverted, and the one for "up" comes last.
    queue_.push_back(~((code << 1U) | (down ? 0U : 1U)));
    if (due_ == never) due_ = now + byte_time;
  }

  // The computer has ended a pulse on the data line.
  void acknowledge(Slot now) {
    if (awaits_pulse_) due_ = now + 1;
  }

  [[nodiscard]] Slot due() const { return due_; }
  // Returns the byte whose last bit arrives now, if one does.
  std::optional<std::uint8_t> run(Slot now) {
    if (std::exchange(awaits_pulse_, false) || queue_.empty()) {
      due_ = queue_.empty() ? never : now + byte_time;
      return std::nullopt;
    }
    const std::uint8_t byte = queue_.front();
    queue_.erase(queue_.begin());
    awaits_pulse_ = true;
    due_ = now + patience;
    return byte;
  }

  void transfer(StateArchive& archive) { archive(queue_, due_, awaits_pulse_); }

 private:
  static constexpr Slot byte_time = 1700;    // eight bits of 60 microseconds
  static constexpr Slot patience = 507'000;  // 143 ms

  Bytes queue_;
  Slot due_ = never;
  bool awaits_pulse_ = false;
};

}  // namespace latchtrace::a500
