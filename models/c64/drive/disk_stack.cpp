#include "models/c64/drive/disk_stack.hpp"

#include <algorithm>

namespace latchtrace::c64 {

std::size_t DiskStack::index_of_written(std::uint32_t disk, std::uint32_t half_track) const {
  const auto is_it = [&](const WrittenTrack& track) {
    return track.disk == disk && track.half_track == half_track;
  };
  return std::ranges::find_if(written_, is_it) - written_.begin();
}

ByteView DiskStack::track(std::uint32_t disk, std::uint32_t half_track) const {
  const std::size_t index = index_of_written(disk, half_track);
  return index < written_.size() ? written_[index].cells : disks_[disk]->half_tracks[half_track];
}

std::span<std::uint8_t> DiskStack::writable_track(std::uint32_t disk, std::uint32_t half_track) {
  const std::size_t index = index_of_written(disk, half_track);
  if (index == written_.size())
    written_.push_back({disk, half_track, disks_[disk]->half_tracks[half_track]});
  return written_[index].cells;
}

void DiskStack::transfer(StateArchive& archive) {
  archive(written_);
  for (const auto& [disk, half_track, cells] : written_) {
    archive.require(disk < size() && has(disk) && half_track < GcrDisk::half_track_count &&
                    cells.size() == disks_[disk]->half_tracks[half_track].size());
  }
}

}  // namespace latchtrace::c64
