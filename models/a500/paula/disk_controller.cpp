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

// Bit N is set, for N below 8, if `word` stands N bits up in `bits`.
unsigned places_of(std::uint16_t word, std::uint32_t bits) {
  unsigned places = 0;
#pragma GCC unroll 8
  for (unsigned up = 0; up < 8; ++up) {
    if (static_cast<std::uint16_t>(bits >> up) == word) [[unlikely]]
      places |= 1U << up;
  }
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
  const bool is_clocked = drive_.is_turning() || phase_ >= Phase::Reading;
  next_byte_ = is_clocked ? (now / Drive::slots_per_byte + 1) * Drive::slots_per_byte : never;
}

void DiskController::begin_line(Slot now) {
  if (phase_ < Phase::Reading) return;
  if (enabled_) next_slot_ = now + first_disk_column;
  if (next_byte_ == never) follow_drive(now);
}

[[gnu::flatten]] bool DiskController::run(Slot now) {
  if (next_slot_ <= now) use_slot(now);
  if (next_byte_ > now) return false;
  if (phase_ == Phase::Writing) {
    send(now);
  } else {
    receive(drive_.read(now), now);
  }
  follow_drive(now);
  return drive_.is_at_index(now);
}

// The sync word is looked for at every bit, and begins a new word each time that it is found.
void DiskController::receive(std::uint8_t byte, Slot now) {
  byte_ = byte;
  has_byte_ = true;
  at_sync_ = false;
  const std::uint32_t passing = (std::uint32_t{shifter_} << 8U) | byte;
  shifter_ = passing;
  // Each time round takes the bits up to the next sync word, or to the byte's end.
  for (unsigned syncs = places_of(sync_, passing), left = 8; left > 0;) {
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

void DiskController::send(Slot now) {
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

void DiskController::transfer(StateArchive& archive) {
  archive(next_byte_, next_slot_, pointer_, length_, words_left_, sync_, adkcon_, shifter_, bits_,
          byte_, fifo_, fifo_size_, phase_, enabled_, has_byte_, at_sync_, bytes_read_, digest_);
}

}  // namespace latchtrace::a500
