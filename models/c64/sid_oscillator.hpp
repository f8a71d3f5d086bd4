#pragma once

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// What sets the 6581 and the 8580 apart. Undriven cells leak: those of the data bus and the output
// to 0, and those of the noise register to 1.
struct SidRevision {
  Cycle bus_fade_cycles;
  Cycle noise_fade_cycles;
  Cycle output_fade_cycles;
  Cycle bit_fade_cycles;  // from then on, for each bit next to a low one
  // A latch follows the accumulator, so triangle and sawtooth are a cycle late and cannot change
  // it.
  bool latches_phase;
};

inline constexpr SidRevision mos6581{.bus_fade_cycles = 0x1d00,
                                     .noise_fade_cycles = 35'000,
                                     .output_fade_cycles = 182'000,
                                     .bit_fade_cycles = 1'500,
                                     .latches_phase = false};
inline constexpr SidRevision mos8580{.bus_fade_cycles = 0xa2000,
                                     .noise_fade_cycles = 2'520'000,
                                     .output_fade_cycles = 4'400'000,
                                     .bit_fade_cycles = 50'000,
                                     .latches_phase = true};

// One voice's phase accumulator, noise register and waveform selector.
class SidOscillator {
 public:
  enum Control : std::uint8_t {
    Gate = 0x01,
    Sync = 0x02,
    Ring = 0x04,
    Test = 0x08,
    Triangle = 0x10,
    Sawtooth = 0x20,
    Pulse = 0x40,
    Noise = 0x80,
  };

  explicit SidOscillator(const SidRevision& revision) : revision_(&revision) {}

  // Passes at least one cycle. True if the accumulator's top bit rose in the last of them.
  bool advance(Cycle cycles);
  // The top bit does not rise sooner.
  [[nodiscard]] Cycle until_top_bit_rises() const;
  void restart() { phase_ = 0; }
  // Ends the cycles that advance() passed. `modulator` is the voice before this one.
  void select_output(const SidOscillator& modulator);

  void set_frequency(std::uint16_t frequency) { frequency_ = frequency; }
  void set_pulse_width(std::uint16_t width) { pulse_width_ = width & 0xfffU; }
  void write_control(std::uint8_t value);

  [[nodiscard]] bool is(Control bit) const { return (control_ & bit) != 0; }
  [[nodiscard]] bool writes_back_noise() const;
  [[nodiscard]] bool can_lose_top_bit() const {
    return is(Sawtooth) && waveforms() != Sawtooth && !revision_->latches_phase;
  }
  [[nodiscard]] std::uint8_t output() const { return output_ >> 4U; }

  void transfer(StateArchive& archive);

 private:
  [[nodiscard]] std::uint8_t waveforms() const { return control_ & 0xf0U; }
  [[nodiscard]] std::uint16_t noise_output() const;
  [[nodiscard]] std::uint32_t shown_phase() const {
    return revision_->latches_phase ? earlier_phase_ : phase_;
  }
  void shift_noise(bool feedback);
  void clock_noise(Cycle cycles);
  void write_back_noise();

  const SidRevision* revision_;
  std::uint32_t phase_ = 0x555555;
  std::uint32_t earlier_phase_ = 0;  // a cycle before, from advance() to select_output()
  std::uint32_t noise_ = 0x7ffffe;
  std::uint16_t frequency_ = 0;
  std::uint16_t pulse_width_ = 0;
  std::uint8_t control_ = 0;
  std::uint8_t until_noise_shift_ = 0;
  bool pulse_high_ = true;  // the comparator is one cycle behind the accumulator
  std::uint16_t output_ = 0;
  Cycle test_held_for_ = 0;
  Cycle floating_for_ = 0;
};

}  // namespace latchtrace::c64
