#pragma once

#include <array>
#include <optional>
#include <string>

#include "models/c64/disk_drive.hpp"
#include "models/c64/media/disk.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// What a drive's DOS answers, with a write-protected disk in it. It has no CPU, so a command that
// needs one throws an Error.
class Drive {
 public:
  // The disks are numbered as for Device::Disk.
  Drive(std::vector<Disk> disks, std::size_t inserted);

  void insert(std::size_t number);
  void open(unsigned channel, std::string_view name);
  void close(unsigned channel) { channels_[channel] = {}; }
  void write(unsigned channel, std::string_view bytes);
  [[nodiscard]] ByteView unread(unsigned channel) const;
  void take_byte(unsigned channel);

  void transfer(StateArchive& archive) {
    archive(channels_, inserted_);
    archive.require(inserted_ < disks_.size());
  }

 private:
  enum class Status : std::uint8_t;

  struct Channel {
    Bytes bytes;
    std::uint32_t position = 0;

    void transfer(StateArchive& archive) { archive(bytes, position); }
  };

  [[nodiscard]] const Disk& disk() const { return disks_[inserted_]; }
  [[noreturn]] void refuse(std::string_view what) const;
  Status open_file(unsigned channel, std::string_view name);
  Status execute(std::string_view command);
  Status execute_on_block(std::string_view command);
  void report(Status status);

  std::vector<Disk> disks_;
  std::uint32_t inserted_;
  std::array<Channel, serial::command_channel + 1> channels_;
};

}  // namespace latchtrace::c64
