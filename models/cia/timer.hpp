#pragma once

#include <cstdint>

#include "base/basics.hpp"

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

  // Takes the same time for any number of cycles.
  void advance(Cycle cycles);
  // The next underflow is at least this many cycles away, unless pulse() is called.
  [[nodiscard]] Cycle until_underflow() const;
  // Whether it did in the last cycle that has passed.
  [[nodiscard]] bool underflowed() const { return has(Underflow); }

  // `counts_clocks`: otherwise it counts calls of pulse().
  void write_control(std::uint8_t value, bool counts_clocks);
  void write_latch_low(std::uint8_t value);
  void write_latch_high(std::uint8_t value);
  void force_load_and_start();
  void pulse() { stages_ |= Pulse; }

  [[nodiscard]] std::uint8_t control() const { return control_; }
  [[nodiscard]] std::uint16_t counter() const { return counter_; }
  [[nodiscard]] std::uint16_t latch() const { return latch_; }
  [[nodiscard]] bool pin() const { return is(Toggles) ? toggle_ != 0 : underflowed(); }
  [[nodiscard]] bool is(Control bit) const { return (control_ & bit) != 0; }

 private:
  // The number is how many cycles remain until the stage acts.
  enum Stage : std::uint16_t {
    Count0 = 0x001,
    Count1 = 0x002,
    Load0 = 0x004,
    Load1 = 0x008,
    Load2 = 0x010,
    WasOneShot = 0x020,
    Pulse = 0x040,
    Underflow = 0x080,
    CountsClocks = 0x100,
  };

  void tick();
  void underflow(bool one_shot);
  [[nodiscard]] bool has(Stage stage) const { return (stages_ & stage) != 0; }
  [[nodiscard]] bool runs_on_clocks() const { return is(Start) && has(CountsClocks); }
  [[nodiscard]] std::uint16_t steady_stages() const;

  std::uint16_t counter_ = 0xffff;
  std::uint16_t latch_ = 0xffff;
  std::uint16_t stages_ = CountsClocks;
  std::uint8_t control_ = 0;
  std::uint8_t toggle_ = 0;
};

}  // namespace latchtrace::cia
