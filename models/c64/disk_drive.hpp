#pragma once

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// Of the serial bus. True for a line that is pulled low.
struct SerialLines {
  bool attention = false;
  bool clock = false;
  bool data = false;

  bool operator==(const SerialLines&) const = default;
  void transfer(StateArchive& archive) { archive(attention, clock, data); }
};

namespace serial {

// Sent under attention. Most have a device's number or a channel added.
inline constexpr std::uint8_t listen = 0x20;
inline constexpr std::uint8_t unlisten = 0x3f;
inline constexpr std::uint8_t talk = 0x40;
inline constexpr std::uint8_t untalk = 0x5f;
inline constexpr std::uint8_t use_channel = 0x60;
inline constexpr std::uint8_t close_channel = 0xe0;
inline constexpr std::uint8_t open_channel = 0xf0;

inline constexpr std::uint8_t load_channel = 0;
inline constexpr std::uint8_t command_channel = 15;
inline constexpr Cycle last_byte_pause = 200;  // by which a talker marks its last byte

}  // namespace serial

// `count` includes the program's own, which may be no disk.
inline void require_disk(std::size_t number, std::size_t count) {
  if (number >= count) fail("the input asks for disk {}, but --disk gave {}", number, count - 1);
}

// Device 8, as the C64 meets it. Times are the C64's, and never go back. Any call may throw an
// Error.
class DiskDrive {
 public:
  static constexpr unsigned device_number = 8;

  DiskDrive() = default;
  DiskDrive(const DiskDrive&) = delete;
  DiskDrive& operator=(const DiskDrive&) = delete;
  virtual ~DiskDrive() = default;

  // A write in cycle `now` changed what the C64 pulls.
  virtual void host_pulls(SerialLines lines, Cycle now) = 0;
  // What the drive pulls, for a read in cycle `now`.
  virtual SerialLines held(Cycle now) = 0;
  // `number` is as for Device::Disk.
  virtual void insert(std::size_t number, Cycle now) = 0;
  virtual void transfer(StateArchive& archive, Cycle now) = 0;
};

}  // namespace latchtrace::c64
