#include "models/a500/io/drive.hpp"

#include "models/a500/io/mfm.hpp"

namespace latchtrace::a500 {
namespace {

// Every line is active when low.
namespace drive_control {
enum : std::uint8_t {
  Step = 0x01,
  Inwards = 0x02,
  UpperSide = 0x04,
  Select = Drive::select_line,
  Motor = 0x80
};
}
namespace drive_status {
enum : std::uint8_t { Changed = 0x04, Protected = 0x08, OnTrackZero = 0x10, Ready = 0x20 };
}

constexpr Slot spin_up_time = 1'330'000;  // 375 ms

// A track that the image lacks is blank.
[[gnu::noinline]] Bytes encoded_track(ByteView sectors, unsigned track) {
  const std::size_t start = track * track_data_size;
  if (start + track_data_size > sectors.size()) return Bytes(mfm_track_size);
  Bytes bytes = encode_track(track, sectors.subspan(start, track_data_size));
  bytes.resize(mfm_track_size);
  return bytes;
}

}  // namespace

Drive::Drive(Bytes first, std::vector<Bytes> further) {
  disks_.push_back({std::move(first)});
  for (Bytes& sectors : further) disks_.push_back({std::move(sectors)});
}

void Drive::change_disk(std::int64_t number) {
  if (number < 0 || number >= std::ssize(disks_)) {
    fail("the input asks for disk {}, but --disk gave {}", number, disks_.size() - 1);
  }
  number_ = number;
  ++changes_;
  frames_empty_ = frames_to_change;
  disk_changed_ = true;
}

// The motor line is latched as the drive is selected. The head moves as a step pulse ends.
void Drive::set_controls(std::uint8_t lines, Slot now) {
  const std::uint8_t before = std::exchange(controls_, lines);
  if ((before & ~lines & drive_control::Select) != 0) {
    const bool on = (before & lines & drive_control::Motor) == 0;
    if (std::exchange(motor_on_, on) != on) ready_at_ = on ? now + spin_up_time : never;
  }
  if ((before & drive_control::Select) != 0 || (~before & lines & drive_control::Step) == 0) return;
  const int step = (lines & drive_control::Inwards) == 0 ? 1 : -1;
  cylinder_ = std::clamp<int>(cylinder_ + step, 0, cylinders - 1);
  disk_changed_ = !has_disk();
}

std::uint8_t Drive::status(Slot now) const {
  if (!is_selected()) return 0xff;
  return ~((disk_changed_ ? drive_status::Changed : 0) |
           (has_disk() ? 0 : drive_status::Protected) |
           (cylinder_ == 0 ? drive_status::OnTrackZero : 0) |
           (is_turning() && now >= ready_at_ ? drive_status::Ready : 0));
}

unsigned Drive::track() const {
  return 2 * (cylinder_ % cylinders) + ((controls_ & drive_control::UpperSide) == 0 ? 1 : 0);
}

std::size_t Drive::position(Slot now) {
  return static_cast<std::uint64_t>(now) / slots_per_byte % mfm_track_size;
}

Bytes& Drive::track_under_head() {
  Bytes& bytes = disks_[number_].tracks[track()];
  if (bytes.size() != mfm_track_size) [[unlikely]]
    bytes = encoded_track(disks_[number_].sectors, track());
  return bytes;
}

Slot Drive::next_index(Slot now) const {
  const std::size_t at = position(now);
  return is_turning() ? now + Slot(at == 0 ? 0 : mfm_track_size - at) * slots_per_byte : never;
}

std::uint64_t Drive::read_ahead(Slot now) {
  if (!is_turning()) return 0;
  const Bytes& bytes = track_under_head();
  const std::size_t at = position(now);
  if (at + 8 <= mfm_track_size) return load_four_words(&bytes[at]);
  std::uint64_t ahead = 0;
  for (std::size_t i = at; i < at + 8; ++i) ahead = ahead << 8U | bytes[i % mfm_track_size];
  return ahead;
}

void Drive::write(std::uint8_t byte, Slot now) {
  if (!is_turning()) return;
  track_under_head()[position(now)] = byte;
  disks_[number_].is_written[track()] = true;
}

void Drive::transfer(StateArchive& archive) {
  archive(ready_at_, controls_, cylinder_, motor_on_, disk_changed_, number_, changes_,
          frames_empty_);
  archive.require(number_ < disks_.size());
  for (Disk& disk : disks_) archive(disk);
}

void Drive::Disk::transfer(StateArchive& archive) {
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const bool was_written = is_written[track];
    archive(is_written[track]);
    if (is_written[track]) {
      archive(tracks[track]);
    } else if (was_written) {
      tracks[track].clear();
    }
  }
}

}  // namespace latchtrace::a500
