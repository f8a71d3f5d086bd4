#pragma once

#include <array>

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// The 6510's port: its direction at $00 and its data at $01.
class ProcessorPort {
 public:
  static constexpr Address size = 2;

  enum Line : std::uint8_t { LoRam = 1, HiRam = 2, CharEn = 4 };

  [[nodiscard]] std::uint8_t read(Address address, Cycle now) const {
    if (address == 0) return direction_;
    std::uint8_t inputs = pulled_up_ | (last_driven_ & keeps_charge);
    for (unsigned i = 0; i < charged_until_.size(); ++i) {
      if (now <= charged_until_[i]) inputs |= first_unconnected << i;
    }
    return (data_ & direction_) | (inputs & ~direction_);
  }

  void write(Address address, std::uint8_t value, Cycle now) {
    charge_outputs(now);
    (address == 0 ? direction_ : data_) = value;
    charge_outputs(now);
  }

  [[nodiscard]] std::uint8_t lines() const {
    return (data_ | ~direction_) & (LoRam | HiRam | CharEn);
  }

  [[nodiscard]] bool drives_motor() const { return (direction_ & ~data_ & tape_motor) != 0; }
  void press_play() { pulled_up_ &= ~tape_switch; }

  void transfer(StateArchive& archive) { archive(direction_, data_, last_driven_, charged_until_); }

 private:
  static constexpr std::uint8_t tape_switch = 0x10;
  static constexpr std::uint8_t tape_motor = 0x20;
  static constexpr std::uint8_t keeps_charge = 0x08;  // the tape's data line
  // Bits 6 and 7 have no pins. As inputs they keep their last level for about a third of a second.
  static constexpr std::uint8_t first_unconnected = 0x40;
  static constexpr Cycle discharge_cycles = 350'000;

  void charge_outputs(Cycle now) {
    last_driven_ ^= (last_driven_ ^ data_) & direction_;
    for (unsigned i = 0; i < charged_until_.size(); ++i) {
      const std::uint8_t bit = first_unconnected << i;
      if ((direction_ & bit) != 0)
        charged_until_[i] = (data_ & bit) != 0 ? now + discharge_cycles : -1;
    }
  }

  std::uint8_t pulled_up_ = LoRam | HiRam | CharEn | tape_switch;
  std::uint8_t direction_ = 0;
  std::uint8_t data_ = 0;
  std::uint8_t last_driven_ = 0;
  std::array<Cycle, 2> charged_until_{-1, -1};
};

}  // namespace latchtrace::c64
