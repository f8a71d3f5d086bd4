#include "models/a500/paula/disk_controller.hpp"

#include "models/a500/video.hpp"

namespace latchtrace::a500 {
namespace {

namespace dsklen {
enum : std::uint16_t { Words = 0x3fff, Write = 0x4000, Enable = 0x8000 };
}
namespace dskbytr {
enum : std::uint16_t { AtSync = 0x1000, Writing = 0x2000, DmaOn = 0x4000, HasByte = 0x8000 };
}
constexpr std::uint16_t word_sync = 0x0400;  // in ADKCON

constexpr int first_disk_column = 0x07;
constexpr int last_disk_column = 0x0b;

// Each bit at which `word` ends, with the bits above it.
std::uint64_t places_of(std::uint16_t word, std::uint64_t bits) {
  const std::array<std::uint64_t, 2> matches{~bits, bits};
  std::uint64_t places = ~std::uint64_t{0};
#pragma GCC unroll 16
  for (unsigned up = 0; up < 16; ++up) places &= matches[(word >> up) & 1U] >> up;
  return places;
}

}  // namespace

void DiskController::write(Register target, std::uint16_t value, Slot now) {
  if (target == reg::DSKLEN) {
    write_length(value, now);
  } else if (target == reg::DSKSYNC) {
    sync_ = value;
  } else {
    write_pointer(pointer_, target, value);
  }
  look_ahead();
}

// It takes two writes with the enable bit to start a transfer, and one without to stop it.
void DiskController::write_length(std::uint16_t value, Slot now) {
  const std::uint16_t both = std::exchange(length_, value) & value;
  words_left_ = value & dsklen::Words;
  stop(now);
  if ((both & dsklen::Enable) == 0) return;
  const bool waits = (adkcon_ & word_sync) != 0;
  phase_ = (both & dsklen::Write) != 0 ? Phase::Writing
           : waits                     ? Phase::AwaitingSync
                                       : Phase::Reading;
  bits_ = 0;
  if (words_left_ == 0) finish(now);
}

std::uint16_t DiskController::peek_byte() const {
  return byte_ | (at_sync_ ? dskbytr::AtSync : 0) | (has_byte_ ? dskbytr::HasByte : 0) |
         ((length_ & dsklen::Write) != 0 ? dskbytr::Writing : 0) |
         (enabled_ && phase_ != Phase::Off ? dskbytr::DmaOn : 0);
}

// A transfer goes on with no disk turning, and reads zeros.
void DiskController::follow_drive(Slot now) {
  next_byte_ = is_clocked() ? (now / Drive::slots_per_byte + 1) * Drive::slots_per_byte : never;
  look_ahead();
}

// Six bytes last longer than a line.
[[gnu::flatten]] void DiskController::look_ahead() {
  notable_byte_ = next_byte_;
  if (next_byte_ == never || phase_ == Phase::Writing) return;
  bits_ahead_ = drive_.read_ahead(next_byte_);
  syncs_ahead_ = places_of(sync_, std::uint64_t{shifter_} << 48U | bits_ahead_ >> 16U) << 16U;
  const Slot first_sync = next_byte_ + std::countl_zero(syncs_ahead_) / 8 * Drive::slots_per_byte;
  notable_byte_ = std::min(first_sync, drive_.next_index(next_byte_));
}

void DiskController::begin_line(Slot now) {
  if (next_byte_ != never) {
    catch_up(now - 1);
    look_ahead();
  }
  if (phase_ < Phase::Reading) return;
  if (enabled_) next_slot_ = now + first_disk_column;
  if (next_byte_ == never) follow_drive(now);
}

bool DiskController::run(Slot now) {
  catch_up(now - 1);
  if (next_slot_ <= now) use_slot(now);
  if (notable_byte_ > now) return false;
  catch_up(now);
  look_ahead();
  return drive_.next_index(now) == now;
}

[[gnu::flatten, gnu::noinline]] void DiskController::take_bytes(Slot last) {
  while (next_byte_ <= last) {
    if (phase_ == Phase::Writing) {
      send(next_byte_);
    } else {
      receive(next_byte_);
    }
    next_byte_ = is_clocked() ? next_byte_ + Drive::slots_per_byte : never;
  }
}

// The sync word is looked for at every bit, and begins a new word each time that it is found.
void DiskController::receive(Slot now) {
  byte_ = std::exchange(bits_ahead_, bits_ahead_ << 8U) >> 56U;
  unsigned syncs = std::exchange(syncs_ahead_, syncs_ahead_ << 8U) >> 56U;
  has_byte_ = true;
  at_sync_ = false;
  const std::uint32_t passing = (std::uint32_t{shifter_} << 8U) | byte_;
  shifter_ = passing;
  // Each time round takes the bits up to the next sync word, or to the byte's end.
  for (unsigned left = 8; left > 0;) {
    const unsigned after = syncs == 0 ? 0 : std::bit_width(syncs) - 1;
    const unsigned count = bits_ + std::exchange(left, after) - after;
    bits_ = count % 16;
    if (count >= 16 && phase_ == Phase::Reading) push(passing >> (after + bits_));
    if (syncs == 0) break;
    syncs -= 1U << after;
    at_sync_ = true;
    if ((adkcon_ & word_sync) != 0) bits_ = 0;
    if (phase_ == Phase::AwaitingSync) phase_ = Phase::Reading;
  }
  if (at_sync_) agenda_.interrupt(now + 1, interrupt::DiskSync);
}

[[gnu::noinline]] void DiskController::send(Slot now) {
  if (bits_ == 0) {
    if (fifo_size_ == 0) {
      if (words_left_ == 0) finish(now);
      return;
    }
    shifter_ = pop();
  }
  drive_.write(bits_ == 0 ? shifter_ >> 8U : shifter_, now);
  bits_ = bits_ == 0 ? 8 : 0;
}

void DiskController::use_slot(Slot now) {
  next_slot_ = bus_.slots.column(now) < last_disk_column ? now + 2 : never;
  if (words_left_ == 0) return;
  if (phase_ == Phase::Writing && fifo_size_ < fifo_.size()) {
    push(bus_.read("disk", pointer_, now));
  } else if (phase_ == Phase::Reading && fifo_size_ > 0) {
    const std::uint16_t word = pop();
    if (bus_.is_watched(pointer_)) video_.catch_up(now);
    bus_.write("disk", pointer_, word, now);
    digest_.add(word);
    bytes_read_ += 2;
  } else {
    return;
  }
  bus_.slots.take(now, Owner::Paula);
  pointer_ += 2;
  if (--words_left_ == 0 && phase_ == Phase::Reading) finish(now);
}

// A word that finds the queue full pushes the oldest out.
void DiskController::push(std::uint16_t word) {
  if (fifo_size_ >= fifo_.size()) pop();
  fifo_[fifo_size_++ % fifo_.size()] = word;
}

std::uint16_t DiskController::pop() {
  const std::uint16_t word = fifo_[0];
  fifo_ = {fifo_[1], fifo_[2], 0};
  --fifo_size_;
  return word;
}

void DiskController::stop(Slot now) {
  phase_ = Phase::Off;
  fifo_size_ = 0;
  if (bytes_read_ == 0) return;
  bus_.frame().transfers.push_back(
      {bus_.offset_of(now), bus_.wrap(pointer_ - bytes_read_), bytes_read_, digest_.value()});
  bytes_read_ = 0;
  digest_ = {};
}

void DiskController::finish(Slot now) {
  stop(now);
  agenda_.interrupt(now + 1, interrupt::DiskBlock);
}

void DiskController::transfer(StateArchive& archive, Slot now) {
  archive(next_byte_, next_slot_, pointer_, length_, words_left_, sync_, adkcon_, shifter_, bits_,
          byte_, fifo_, fifo_size_, phase_, enabled_, has_byte_, at_sync_, bytes_read_, digest_);
  const bool is_clock_sound = next_byte_ > now && next_byte_ <= now + Drive::slots_per_byte;
  archive.require((is_clock_sound || next_byte_ == never) && bits_ < 16);
  look_ahead();
}

}  // namespace latchtrace::a500
