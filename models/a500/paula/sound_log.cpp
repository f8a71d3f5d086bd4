#include "models/a500/paula/sound_log.hpp"

#include <algorithm>
#include <utility>

#include "base/files.hpp"

namespace latchtrace::a500 {
namespace {

constexpr Address stream_of(unsigned channel, Address first) {
  return first + channel * paula_stream::channel_stride;
}

}  // namespace

void SoundLog::change(Address stream, std::uint32_t& last, std::uint32_t value, Slot now) {
  if (std::exchange(last, value) != value) bus_.note_sound(now, stream, value);
}

void SoundLog::period(unsigned channel, std::uint16_t value, Slot now) {
  change(stream_of(channel, paula_stream::period), channels_[channel].period, value, now);
}

// Bit 6 forces the full volume, whatever the bits below it.
void SoundLog::volume(unsigned channel, std::uint16_t value, Slot now) {
  constexpr unsigned full = 0x40;
  change(stream_of(channel, paula_stream::volume), channels_[channel].volume,
         std::min(value % (2 * full), full), now);
}

// A word of two different samples is heard each time that it is written.
void SoundLog::data(unsigned channel, std::uint16_t value, Slot now) {
  const bool is_level = value >> 8U == (value & 0xffU);
  if (std::exchange(channels_[channel].data, value) == value && is_level) return;
  bus_.note_sound(now, stream_of(channel, paula_stream::data), value);
}

// A block may still be reloaded just after its DMA has stopped, which is nothing new to hear.
void SoundLog::dma(unsigned channel, bool on, Slot now) {
  if (on) channels_[channel].block.reset();
  bus_.note_sound(now, stream_of(channel, paula_stream::dma), on ? 1 : 0);
}

void SoundLog::block(unsigned channel, Address address, std::uint16_t words, Slot now) {
  const std::size_t size = 2 * (static_cast<std::uint16_t>(words - 1) + std::size_t{1});
  ByteView samples = bus_.ram().subspan(bus_.wrap(address));
  Bytes wrapped;
  if (samples.size() < size) {
    wrapped.assign(samples.begin(), samples.end());
    std::ranges::copy(bus_.ram().first(size - samples.size()), std::back_inserter(wrapped));
    samples = wrapped;
  }
  const auto digest = static_cast<std::uint32_t>(hash_of(samples.first(size)));
  if (std::exchange(channels_[channel].block, digest) == digest) return;
  bus_.note_sound(now, stream_of(channel, paula_stream::samples), digest);
}

void SoundLog::modulation(std::uint16_t adkcon, Slot now) {
  change(paula_stream::modulation, modulation_, adkcon & 0xffU, now);
}

void SoundLog::filter(bool on, Slot now) { change(paula_stream::filter, filter_, on ? 1 : 0, now); }

}  // namespace latchtrace::a500
