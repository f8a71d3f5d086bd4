#include "tests/mutation/oracle/soundtrack.hpp"

#include <algorithm>

namespace latchtrace::oracle {

namespace {

constexpr Address sid = 0xd400, sid_cutoff_low = 0xd415, sid_last = 0xd418;
constexpr Address dmacon = 0xdff096, first_channel = 0xdff0a0, channel_size = 16;
constexpr Address location = 0, length = 4, period = 6, volume = 8;
constexpr unsigned channels = 4;
// A longer sample might not be played to its end.
constexpr std::uint32_t sample_words_surely_played = 16;

void note_change(Signals& signals, Address reg, TimedValue now) {
  std::vector<TimedValue>& changes = signals[reg];
  if (now.value != (changes.empty() ? 0 : changes.back().value)) changes.push_back(now);
}

}  // namespace

void Soundtrack::write(double time, Address reg, std::uint32_t value) {
  const bool is_paula = reg >= first_channel && reg < first_channel + channels * channel_size;
  if (is_paula || reg == dmacon || (reg >= sid && reg <= sid_last)) {
    pending_.push_back({time, reg, value});
  }
}

void Soundtrack::end_frame() {
  std::ranges::stable_sort(pending_, {}, &Write::time);
  for (const Write& write : pending_) {
    if (family_ == Family::C64) {
      write_sid(write);
    } else {
      write_paula(write);
    }
  }
  pending_.clear();
}

void Soundtrack::write_sid(const Write& write) {
  const bool is_pulse_width_high = write.reg < sid_cutoff_low && (write.reg - sid) % 7 == 3;
  const std::uint32_t bits = write.reg == sid_cutoff_low ? 7 : is_pulse_width_high ? 15 : 255;
  note_change(writes_, write.reg, {write.time, write.value & bits});
  note_change(settings_, write.reg, {write.time, write.value & bits});
}

void Soundtrack::write_paula(const Write& write) {
  std::uint32_t& held = registers_[write.reg];
  if (write.reg == dmacon) {
    constexpr std::uint32_t set = 0x8000, master_and_audio = 0x20f;
    held = ((write.value & set) != 0 ? held | write.value : held & ~write.value) & master_and_audio;
    note_change(writes_, dmacon, {write.time, held & 15U});
  } else {
    const Address part = write.reg % channel_size;
    held = part == volume ? std::min(write.value & 127U, 64U) : write.value;
    if (part >= length) note_change(writes_, write.reg, {write.time, held});
  }
  for (unsigned channel = 0; channel < channels; ++channel) note_channel(write.time, channel);
}

void Soundtrack::note_channel(double time, unsigned channel) {
  const Address base = first_channel + channel * channel_size;
  const std::uint32_t enabled = 0x200U | (1U << channel);
  const bool is_heard = (registers_[dmacon] & enabled) == enabled && registers_[base + volume] != 0;
  const Address sample =
      ((registers_[base + location] << 16U) | registers_[base + location + 2]) & 0x1ffffeU;
  std::uint64_t hash = 0;
  for (Address n = 0; n < 2 * std::min(registers_[base + length], sample_words_surely_played);
       ++n) {
    hash = hash * 257 + model_.peek(sample + n);
  }
  note_change(settings_, base + location, {time, is_heard ? hash : 0});
  for (const Address part : {length, period, volume}) {
    note_change(settings_, base + part, {time, is_heard ? registers_[base + part] : 0});
  }
}

}  // namespace latchtrace::oracle
