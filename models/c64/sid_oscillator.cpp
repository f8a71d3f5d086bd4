#include "models/c64/sid_oscillator.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace latchtrace::c64 {
namespace {

constexpr std::uint32_t phase_bits = 0xffffff;
constexpr std::uint32_t top_bit = 0x800000;
constexpr std::uint32_t noise_clock_bit = 0x080000;
constexpr std::uint32_t noise_bits = 0x7fffff;
constexpr unsigned noise_shift_delay = 2;
constexpr std::uint8_t all_waveforms = 0xf0;
constexpr std::uint16_t output_bits = 0xfff;
constexpr unsigned top_output_bit = 11;
// The bits of the noise register that make the output, from the top one down.
constexpr std::array<std::uint8_t, 8> noise_taps{20, 18, 14, 11, 9, 5, 2, 0};

// How often `bit` rises while an accumulator grows from `from` to `to`, in steps smaller than it.
Cycle rises_of(std::uint32_t bit, Cycle from, Cycle to) {
  return (to + bit) / (2 * Cycle{bit}) - (from + bit) / (2 * Cycle{bit});
}

}  // namespace

bool SidOscillator::advance(Cycle cycles) {
  floating_for_ += cycles;
  if (is(Test)) {
    test_held_for_ += cycles;
    if (test_held_for_ >= revision_->noise_fade_cycles) noise_ = noise_bits;
    pulse_high_ = true;
    earlier_phase_ = phase_;
    return false;
  }
  clock_noise(cycles);
  earlier_phase_ = (phase_ + (cycles - 1) * frequency_) & phase_bits;
  phase_ = (earlier_phase_ + frequency_) & phase_bits;
  pulse_high_ = (earlier_phase_ >> 12U) >= pulse_width_;
  return (~earlier_phase_ & phase_ & top_bit) != 0;
}

void SidOscillator::clock_noise(Cycle cycles) {
  const auto rises_within = [&](Cycle first_cycles) {
    return rises_of(noise_clock_bit, phase_, phase_ + first_cycles * frequency_);
  };
  Cycle shifts = until_noise_shift_ != 0 && until_noise_shift_ <= cycles ? 1 : 0;
  until_noise_shift_ = until_noise_shift_ > cycles ? until_noise_shift_ - cycles : 0;
  const Cycle finished = std::max<Cycle>(cycles - noise_shift_delay, 0);
  shifts += rises_within(finished);
  if (rises_within(cycles) != rises_within(finished)) {
    until_noise_shift_ = rises_within(cycles) != rises_within(cycles - 1) ? 2 : 1;
  }
  for (; shifts > 0; --shifts) {
    shift_noise((((noise_ >> 22U) ^ (noise_ >> 17U)) & 1U) != 0);
  }
}

void SidOscillator::shift_noise(bool feedback) {
  noise_ = ((noise_ << 1U) & noise_bits) | (feedback ? 1U : 0U);
}

Cycle SidOscillator::until_top_bit_rises() const {
  if (is(Test) || frequency_ == 0) return std::numeric_limits<Cycle>::max();
  return ((top_bit - 1 - phase_) & phase_bits) / frequency_ + 1;
}

std::uint16_t SidOscillator::noise_output() const {
  unsigned output = 0;
  for (const unsigned tap : noise_taps) output = (output << 1U) | ((noise_ >> tap) & 1U);
  return output << 4U;
}

// Selected waveforms short their outputs together, so any low bit wins. In a real chip it also
// drags its neighbours down, by an amount that varies from one chip to the next.
void SidOscillator::select_output(const SidOscillator& modulator) {
  if (waveforms() == 0) {
    for (; floating_for_ >= revision_->output_fade_cycles && output_ != 0;
         floating_for_ -= revision_->bit_fade_cycles) {
      output_ &= output_ >> 1U;
    }
    return;
  }
  floating_for_ = 0;
  const std::uint32_t phase = shown_phase();
  const std::uint32_t fold = is(Ring) && !is(Sawtooth) ? phase ^ ~modulator.shown_phase() : phase;
  output_ = output_bits;
  if (is(Triangle)) output_ &= (((fold & top_bit) != 0 ? ~phase : phase) >> 11U) & ~1U;
  if (is(Sawtooth)) output_ &= phase >> 12U;
  if (is(Sawtooth) && is(Triangle)) output_ &= (output_ << 1U) & (output_ >> 1U);
  if (is(Pulse) && !pulse_high_) output_ = 0;
  if (is(Noise)) output_ &= noise_output();
  if (writes_back_noise() && until_noise_shift_ != 1) write_back_noise();
  // Nothing buffers the sawtooth's top bit from the accumulator's.
  if (can_lose_top_bit() && (output_ >> top_output_bit) == 0) phase_ &= ~top_bit;
}

bool SidOscillator::writes_back_noise() const {
  return is(Noise) && waveforms() != Noise && !is(Test) && noise_ != 0;
}

// A low output bit pulls down its cell of the noise register, which soon locks the noise up.
void SidOscillator::write_back_noise() {
  unsigned bit = top_output_bit;
  for (const unsigned tap : noise_taps) {
    if (((output_ >> bit--) & 1U) == 0) noise_ &= ~(1U << tap);
  }
}

// The test bit holds the noise register in the middle of a shift, with bit 22 taken as set.
// Combined waveforms that stay selected as it ends pull its cells down first.
void SidOscillator::write_control(std::uint8_t value) {
  const bool was_testing = is(Test);
  const std::uint8_t old_waveforms = waveforms();
  control_ = value;
  if (is(Test) && !was_testing) {
    phase_ = 0;
    until_noise_shift_ = 0;
    test_held_for_ = 0;
  }
  if (!was_testing || is(Test)) return;
  const auto pulls_down = [](unsigned selected) {
    return (selected & Noise) != 0 && (selected & (Triangle | Sawtooth)) != 0;
  };
  if (old_waveforms == all_waveforms ? is(Noise) : pulls_down(old_waveforms & waveforms()))
    write_back_noise();
  shift_noise(((noise_ >> 17U) & 1U) == 0);
}

void SidOscillator::transfer(StateArchive& archive) {
  archive(phase_, noise_, frequency_, pulse_width_, control_, until_noise_shift_, pulse_high_,
          output_, test_held_for_, floating_for_);
}

}  // namespace latchtrace::c64
