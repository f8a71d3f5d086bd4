#include "models/a500/paula/audio.hpp"

namespace latchtrace::a500 {
namespace {

constexpr Register channel_stride = 0x10;
enum ChannelRegister : Register {
  LocationHigh = 0,
  LocationLow = 2,
  Length = 4,
  Period = 6,
  Volume = 8,
  Data = 10
};

constexpr int first_audio_column = 0x0d;
constexpr std::uint16_t modulates_period = 0x10;  // in ADKCON, for channel 0

}  // namespace

Slot Audio::Channel::next_notable_end() const {
  if (!is_playing() || (by_dma && !owes_interrupt)) return never;
  return byte_end + (phase == Phase::HighByte ? byte_time() : 0);
}

void Audio::Channel::play_before(Slot slot) {
  if (!is_playing() || byte_end >= slot) return;
  const Slot bytes = (slot - 1 - byte_end) / byte_time() + 1;
  if (by_dma && (bytes > 1 || phase == Phase::LowByte)) wants_word = true;
  if (bytes % 2 != 0) phase = phase == Phase::HighByte ? Phase::LowByte : Phase::HighByte;
  byte_end += bytes * byte_time();
}

void Audio::Channel::begin_word(Slot now) {
  phase = Phase::HighByte;
  byte_end = now + byte_time();
  wants_word = wants_word || by_dma;
}

void Audio::write(Register target, std::uint16_t value, std::uint16_t requested, Slot now) {
  const unsigned number = (target - reg::AUD0LCH) / channel_stride;
  Channel& channel = channels_[number];
  channel.play_before(now);
  switch (target % channel_stride) {
    case LocationHigh:
    case LocationLow:
      write_pointer(channel.location, target, value);
      break;
    case Length:
      channel.length = value;
      break;
    case Period:
      channel.period = value;
      log_.period(number, value, now);
      break;
    case Volume:
      log_.volume(number, value, now);
      break;
    case Data:
      log_.data(number, value, now);
      if (channel.phase == Phase::Idle && (requested & (interrupt::Audio0 << number)) == 0) {
        channel.begin_word(now);
        request_interrupt(number, now);
      }
      break;
    default:
      break;
  }
  schedule();
}

// A channel whose DMA is turned off plays its word to the end, and is not restarted if its DMA
// comes back before that.
void Audio::set_dma(std::uint16_t control, Slot now) {
  for (unsigned number = 0; number < channels_.size(); ++number) {
    Channel& channel = channels_[number];
    channel.play_before(now);
    const bool on = ((control >> number) & 1U) != 0;
    if (std::exchange(channel.by_dma, on) == on) continue;
    log_.dma(number, on, now);
    if (channel.is_playing()) continue;
    channel.phase = on ? Phase::Priming : Phase::Idle;
    channel.words_left = channel.length;
    channel.wants_word = on;
    channel.owes_interrupt = false;
  }
  schedule();
}

void Audio::begin_line(Slot now) {
  for (unsigned number = 0; number < channels_.size(); ++number) {
    Channel& channel = channels_[number];
    if (channel.phase == Phase::Idle) continue;
    channel.play_before(now);
    if (!std::exchange(channel.wants_word, false)) continue;
    channel.fetch_at = now + first_audio_column + 2 * number;
    due_ = std::min(due_, channel.fetch_at);
  }
}

void Audio::run(std::uint16_t requested, Slot now) {
  for (unsigned number = 0; number < channels_.size(); ++number) {
    if (channels_[number].next_notable_end() <= now) end_word(number, requested, now);
    if (channels_[number].fetch_at <= now) fetch(number, now);
  }
  schedule();
}

// Without DMA, a channel goes on only for as long as the program answers its interrupts.
void Audio::end_word(unsigned number, std::uint16_t requested, Slot now) {
  Channel& channel = channels_[number];
  channel.owes_interrupt = false;
  if (!channel.by_dma && (requested & (interrupt::Audio0 << number)) != 0) {
    channel.phase = Phase::Idle;
    return;
  }
  channel.begin_word(now);
  request_interrupt(number, now);
}

// The first fetch of a start is dropped: it only loads the pointer.
void Audio::fetch(unsigned number, Slot now) {
  Channel& channel = channels_[number];
  channel.fetch_at = never;
  channel.play_before(now + 1);
  bus_.slots.take(now, Owner::Paula);
  const std::uint16_t word =
      bus_.read("audio", std::exchange(channel.pointer, channel.pointer + 2), now);
  if (channel.phase == Phase::Priming) {
    channel.pointer = channel.location;
    log_.block(number, channel.pointer, channel.words_left, now);
    if (channel.words_left != 1) --channel.words_left;
    channel.phase = Phase::Starting;
    channel.wants_word = true;
    request_interrupt(number, now);
  } else if (channel.phase == Phase::Starting) {
    channel.begin_word(now);
  } else if (channel.is_playing() && channel.words_left-- == 1) {
    channel.words_left = channel.length;
    channel.pointer = channel.location;
    log_.block(number, channel.pointer, channel.words_left, now);
    channel.owes_interrupt = true;
  }
  if ((modulation_ & (modulates_period << number)) != 0 && number + 1 < channels_.size()) {
    channels_[number + 1].play_before(now);
    channels_[number + 1].period = word;
  }
}

void Audio::request_interrupt(unsigned number, Slot now) {
  agenda_.interrupt(now + 1, interrupt::Audio0 << number);
}

void Audio::schedule() {
  due_ = never;
  for (const Channel& channel : channels_) {
    due_ = std::min({due_, channel.fetch_at, channel.next_notable_end()});
  }
}

}  // namespace latchtrace::a500
