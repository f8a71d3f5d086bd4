#pragma once

#include <array>

#include "models/c64/sid_envelope.hpp"
#include "models/c64/sid_oscillator.hpp"

namespace latchtrace::c64 {

// A 6581 or 8580, as far as a program can read it back: voice 3, and the two oscillators that can
// synchronise or modulate it. Only the low five bits of an address count.
class Sid {
 public:
  explicit Sid(const SidRevision& revision = mos6581);

  std::uint8_t read(unsigned address, Cycle now);
  void write(unsigned address, std::uint8_t value, Cycle now);
  [[nodiscard]] std::uint8_t peek(unsigned address, Cycle now) const;
  // Before each read. A second fire button joins the pin to 5 V, as a paddle of no resistance
  // would.
  void set_pot_x(bool joined) { pot_x_joined_ = joined; }
  // The last value written to a register.
  [[nodiscard]] std::uint8_t written(unsigned address) const {
    return registers_[address % registers_.size()];
  }

  // Those of a register's bits that shape the sound.
  static std::uint8_t audible_bits(unsigned address);

  void transfer(StateArchive& archive);

 private:
  static constexpr unsigned voices = 3;

  void catch_up(Cycle now);
  void run_oscillators(Cycle cycles);
  [[nodiscard]] Cycle until_oscillators_interact() const;
  void write_voice(unsigned voice, unsigned offset, std::uint8_t value);
  std::uint8_t drive_bus(std::uint8_t value);

  Cycle bus_fade_cycles_;
  Cycle time_ = 0;
  std::array<std::uint8_t, 0x20> registers_{};
  std::array<SidOscillator, voices> oscillators_;
  SidEnvelope envelope_;
  std::uint8_t bus_value_ = 0;
  Cycle bus_driven_at_ = 0;
  bool pot_x_joined_ = false;
};

}  // namespace latchtrace::c64
