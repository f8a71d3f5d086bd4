#include "models/c64/drive/mechanism.hpp"

#include <algorithm>
#include <utility>

namespace latchtrace::c64 {
namespace {

// Fine enough that rounding a cell's time changes the speed by a few parts in a million.
constexpr std::int64_t ticks_per_cycle = 1 << 16;
constexpr std::int64_t ticks_per_turn = 200'000 * ticks_per_cycle;

// A disk covers the write-protection light as it slides out, and again as the next slides in.
constexpr Cycle slide_cycles = 300'000;
constexpr Cycle swap_cycles = 3 * slide_cycles;

constexpr std::uint32_t directory_half_track = 34;
constexpr std::uint16_t sync_mark = 0x3ff;
// With no flux for this long the amplifier has turned itself up until it reads noise.
constexpr std::int64_t longest_silence = 19 * ticks_per_cycle;

constexpr std::uint8_t cell_mask(std::uint32_t cell) { return 0x80U >> (cell % 8); }

}  // namespace

Mechanism::Mechanism(DiskStack disks, std::size_t inserted)
    : disks_(std::move(disks)), disk_(inserted), half_track_(directory_half_track) {
  find_track();
}

// A bit takes four periods of a 16 MHz clock that is divided by 16, 15, 14 or 13.
Mechanism::Ticks Mechanism::bit_time() const {
  return (16 - controls_.density) * (ticks_per_cycle / 4);
}

// The disk keeps its angle.
void Mechanism::find_track() {
  track_ = holds_disk() ? disks_.track(disk_, half_track_) : ByteView();
  const std::uint32_t count = 8 * (track_.empty() ? gcr_track_size(1) : track_.size());
  cell_ = std::uint64_t{cell_} * count / std::exchange(cell_count_, count);
  cell_time_ = ticks_per_turn / count;
}

bool Mechanism::catch_up(Cycle now) {
  if (time_ < inserted_at_ && now >= inserted_at_) {
    turn(inserted_at_);
    find_track();
  }
  if (now > time_) turn(now);
  return std::exchange(byte_ready_, false);
}

void Mechanism::turn(Cycle until) {
  const Ticks ticks = (until - time_) * ticks_per_cycle;
  if (controls_.motor_on) controls_.writes ? write_for(ticks) : read_for(ticks);
  time_ = until;
}

// A two-bit counter tells how many bits have passed since a flux change, so the fourth zero in a
// row reads as a one.
void Mechanism::read_for(Ticks ticks) {
  for (;;) {
    const Ticks step = std::min({until_cell_, until_bit_, until_noise_, ticks});
    until_cell_ -= step;
    until_bit_ -= step;
    until_noise_ -= step;
    ticks -= step;
    if (until_cell_ == 0) {
      until_cell_ = cell_time_;
      if (next_cell()) restart_bit_clock(longest_silence);
    } else if (until_noise_ == 0) {
      restart_bit_clock(noise_interval());
    } else if (until_bit_ == 0) {
      until_bit_ = bit_time();
      shift(bits_since_flux_++ % 4 == 0);
    } else {
      return;
    }
  }
}

// Each bit replaces one cell, so a track keeps its length.
void Mechanism::write_for(Ticks ticks) {
  std::span<std::uint8_t> cells;
  if (!track_.empty()) track_ = cells = disks_.writable_track(disk_, half_track_);
  for (until_bit_ -= ticks; until_bit_ <= 0; until_bit_ += bit_time()) {
    const bool bit = (bits_to_write_ & 0x80U) != 0;
    bits_to_write_ <<= 1U;
    if (next_cell() != bit && !cells.empty()) cells[cell_ / 8] ^= cell_mask(cell_);
    shift(bit);
  }
}

bool Mechanism::next_cell() {
  if (++cell_ >= cell_count_) cell_ = 0;
  return !track_.empty() && (track_[cell_ / 8] & cell_mask(cell_)) != 0;
}

void Mechanism::restart_bit_clock(Ticks silence_until_noise) {
  until_bit_ = bit_time() / 2;
  until_noise_ = silence_until_noise;
  bits_since_flux_ = 0;
}

// From 2 to 26 microseconds. The sequence is the same in every run.
Mechanism::Ticks Mechanism::noise_interval() {
  noise_ = noise_ * 1664525U + 1013904223U;
  return 2 * ticks_per_cycle + Ticks{noise_ >> 16U} * 24;
}

// A sync mark holds the bit counter at zero, so the zero that ends it begins a byte.
void Mechanism::shift(bool bit) {
  bits_read_ = (bits_read_ << 1U) | (bit ? 1U : 0U);
  if (reads_sync()) {
    bits_in_byte_ = 0;
  } else if (++bits_in_byte_ >= 8) {
    bits_in_byte_ = 0;
    byte_read_ = bits_read_;
    bits_to_write_ = controls_.byte_to_write;
    byte_ready_ = true;
  }
}

bool Mechanism::reads_sync() const {
  return controls_.motor_on && !controls_.writes && (bits_read_ & sync_mark) == sync_mark;
}

bool Mechanism::light_is_blocked() const {
  const Cycle left = inserted_at_ - time_;
  return left > 2 * slide_cycles || (left > 0 && left <= slide_cycles && disks_.has(disk_));
}

// The stepper has four coils, and power only with the motor. The rotor follows to a neighbour.
void Mechanism::control(const Controls& controls) {
  controls_ = controls;
  if (!controls.motor_on) return;
  const unsigned pull = (controls.stepper_phase - half_track_) % 4;
  const bool inwards = pull == 1 && half_track_ + 1 < GcrDisk::half_track_count;
  const bool outwards = pull == 3 && half_track_ > 0;
  if (!inwards && !outwards) return;
  half_track_ += inwards ? 1 : -1;
  find_track();
}

void Mechanism::swap(std::size_t disk) {
  disk_ = disk;
  inserted_at_ = time_ + swap_cycles;
  find_track();
}

void Mechanism::transfer(StateArchive& archive, Cycle now) {
  archive(disks_, disk_, inserted_at_, time_, controls_, half_track_, cell_, until_cell_,
          until_bit_, until_noise_, noise_, bits_since_flux_, bits_read_, bits_in_byte_,
          bits_to_write_, byte_read_);
  if (!archive.is_restoring()) return;
  archive.require(time_ == now && disk_ < disks_.size() && controls_.density < 4 &&
                  half_track_ < GcrDisk::half_track_count);
  archive.require_within(0, now + swap_cycles, inserted_at_);
  archive.require_within(0, ticks_per_turn, until_cell_, until_bit_, until_noise_);
  const std::uint32_t cell = cell_;
  find_track();
  cell_ = cell;
  archive.require(cell_ < cell_count_);
}

}  // namespace latchtrace::c64
