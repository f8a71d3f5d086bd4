#include "models/c64/sid.hpp"

#include <algorithm>
#include <limits>

namespace latchtrace::c64 {
namespace {

enum SidVoiceRegister : unsigned {
  FrequencyLow,
  FrequencyHigh,
  PulseWidthLow,
  PulseWidthHigh,
  VoiceControl,
  AttackDecay,
  SustainRelease,
  RegistersPerVoice,
};
enum SidReadRegister : unsigned { PaddleX = 0x19, PaddleY, Oscillator3, Envelope3 };

constexpr unsigned readable_voice = 2;
constexpr std::uint8_t no_paddle = 0xff;

}  // namespace

Sid::Sid(const SidRevision& revision)
    : bus_fade_cycles_(revision.bus_fade_cycles),
      oscillators_{SidOscillator(revision), SidOscillator(revision), SidOscillator(revision)} {}

// A write-only register reads as the last value on the chip's data bus, until that leaks away.
std::uint8_t Sid::read(unsigned address, Cycle now) {
  catch_up(now);
  switch (address % registers_.size()) {
    case PaddleX:
      return drive_bus(pot_x_joined_ ? 0 : no_paddle);
    case PaddleY:
      return drive_bus(no_paddle);
    case Oscillator3:
      return drive_bus(oscillators_[readable_voice].output());
    case Envelope3:
      return drive_bus(envelope_.output());
    default:
      return now - bus_driven_at_ < bus_fade_cycles_ ? bus_value_ : 0;
  }
}

std::uint8_t Sid::peek(unsigned address, Cycle now) const { return Sid(*this).read(address, now); }

void Sid::write(unsigned address, std::uint8_t value, Cycle now) {
  catch_up(now);
  const unsigned index = address % registers_.size();
  registers_[index] = drive_bus(value);
  if (index < voices * RegistersPerVoice) {
    write_voice(index / RegistersPerVoice, index % RegistersPerVoice, value);
  }
}

// Each of these has fewer bits than a byte: the pulse widths' upper halves, and the cutoff's lower.
std::uint8_t Sid::audible_bits(unsigned address) {
  constexpr unsigned cutoff_low = voices * RegistersPerVoice;
  const unsigned index = address % std::tuple_size_v<decltype(registers_)>;
  if (index < cutoff_low) return index % RegistersPerVoice == PulseWidthHigh ? 0x0f : 0xff;
  if (index == cutoff_low) return 0x07;
  return index < PaddleX ? 0xff : 0;
}

std::uint8_t Sid::drive_bus(std::uint8_t value) {
  bus_driven_at_ = time_;
  return bus_value_ = value;
}

void Sid::write_voice(unsigned voice, unsigned offset, std::uint8_t value) {
  const auto word_at = [&](unsigned low) {
    const unsigned index = voice * RegistersPerVoice + low;
    return registers_[index] | (registers_[index + 1] << 8U);
  };
  SidOscillator& oscillator = oscillators_[voice];
  oscillator.set_frequency(word_at(FrequencyLow));
  oscillator.set_pulse_width(word_at(PulseWidthLow));
  if (offset == VoiceControl) oscillator.write_control(value);
  if (voice != readable_voice) return;
  if (offset == VoiceControl) envelope_.write_gate(oscillator.is(SidOscillator::Gate));
  if (offset == AttackDecay) envelope_.write_attack_decay(value);
  if (offset == SustainRelease) envelope_.write_sustain_release(value);
}

void Sid::catch_up(Cycle now) {
  if (now <= time_) return;
  envelope_.advance(now - time_);
  // The last write may have pulled the top bit down.
  Cycle cycles = oscillators_[readable_voice].can_lose_top_bit() ? 1 : until_oscillators_interact();
  for (; time_ < now; cycles = until_oscillators_interact()) {
    cycles = std::min(cycles, now - time_);
    run_oscillators(cycles);
    time_ += cycles;
  }
}

Cycle Sid::until_oscillators_interact() const {
  if (oscillators_[readable_voice].writes_back_noise()) return 1;
  Cycle cycles = std::numeric_limits<Cycle>::max();
  for (unsigned voice = 0; voice < voices; ++voice) {
    if (oscillators_[(voice + 1) % voices].is(SidOscillator::Sync) ||
        (voice == readable_voice && oscillators_[voice].can_lose_top_bit())) {
      cycles = std::min(cycles, oscillators_[voice].until_top_bit_rises());
    }
  }
  return cycles;
}

// Each voice can be restarted by the one before it, unless that one is itself restarted just then.
void Sid::run_oscillators(Cycle cycles) {
  std::array<bool, voices> pulsed{};
  for (unsigned voice = 0; voice < voices; ++voice) {
    const unsigned next = (voice + 1) % voices;
    pulsed[next] =
        oscillators_[voice].advance(cycles) && oscillators_[next].is(SidOscillator::Sync);
  }
  for (unsigned voice = 0; voice < voices; ++voice) {
    if (pulsed[voice] && !pulsed[(voice + voices - 1) % voices]) oscillators_[voice].restart();
  }
  oscillators_[readable_voice].select_output(oscillators_[readable_voice - 1]);
}

void Sid::transfer(StateArchive& archive) {
  archive(time_, registers_, oscillators_, envelope_, bus_value_, bus_driven_at_);
}

}  // namespace latchtrace::c64
