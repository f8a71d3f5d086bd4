#pragma once

#include <cstdint>

#include "models/state_archive.hpp"

namespace latchtrace::cia {

// A 16-bit down counter and the delay lines between its control register and itself.
class Timer {
 public:
  static constexpr Cycle forever = Cycle{1} << 60U;

  enum Control : std::uint8_t {
    Start = 0x01,
    DrivesPin = 0x02,
    Toggles = 0x04,
    OneShot = 0x08,
    ForceLoad = 0x10,
  };

  // Passes one cycle. True if the timer underflowed in it.
  bool tick();
  // Passes `cycles` cycles, for a timer that is settled(). Returns the number of underflows.
  Cycle skip(Cycle cycles);
  // Whether the delay lines hold nothing that skip() would miss.
  [[nodiscard]] bool settled() const;
  // For a settled timer: cycles until it next underflows, or `forever`.
  [[nodiscard]] Cycle until_underflow() const;

  // `counts_clocks`: otherwise it counts calls of pulse().
  void write_control(std::uint8_t value, bool counts_clocks);
  void write_latch_low(std::uint8_t value);
  void write_latch_high(std::uint8_t value);
  void pulse();

  [[nodiscard]] std::uint8_t control() const { return control_; }
  [[nodiscard]] std::uint16_t counter() const { return counter_; }
  [[nodiscard]] std::uint16_t latch() const { return latch_; }
  [[nodiscard]] bool pin() const;

 private:
  std::uint16_t counter_ = 0xffff;
  std::uint16_t latch_ = 0xffff;
  std::uint16_t stages_ = 0;
  std::uint8_t control_ = 0;
  std::uint8_t toggle_ = 0;
};

}  // namespace latchtrace::cia
