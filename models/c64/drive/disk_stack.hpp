#pragma once

#include <optional>
#include <vector>

#include "models/c64/media/gcr_disk.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// The disks of a run, numbered as for Device::Disk, and what has been written on them.
class DiskStack {
 public:
  explicit DiskStack(std::vector<std::optional<GcrDisk>> disks) : disks_(std::move(disks)) {}

  [[nodiscard]] std::size_t size() const { return disks_.size(); }
  [[nodiscard]] bool has(std::size_t disk) const { return disks_[disk].has_value(); }

  // Each is valid until the next call of writable_track() or transfer().
  [[nodiscard]] ByteView track(std::uint32_t disk, std::uint32_t half_track) const;
  std::span<std::uint8_t> writable_track(std::uint32_t disk, std::uint32_t half_track);

  // Keyframes hold only the tracks that have been written to.
  void transfer(StateArchive& archive);

 private:
  struct WrittenTrack {
    std::uint32_t disk = 0;
    std::uint32_t half_track = 0;
    Bytes cells;

    void transfer(StateArchive& archive) { archive(disk, half_track, cells); }
  };

  [[nodiscard]] std::size_t index_of_written(std::uint32_t disk, std::uint32_t half_track) const;

  std::vector<std::optional<GcrDisk>> disks_;
  std::vector<WrittenTrack> written_;
};

}  // namespace latchtrace::c64
