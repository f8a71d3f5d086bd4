#pragma once

// A program is put into memory in no time, but its fast loader counts on what loading it leaves in
// the drive: the disk's ID, the head's place and a turning motor. So the drive is brought there
// first, over its bus and with no C64.

#include <string_view>

#include "models/c64/disk_drive.hpp"

namespace latchtrace::c64 {

class WarmUp {
 public:
  // Waits for the drive to test itself.
  explicit WarmUp(DiskDrive& drive);

  // Reads the disk's ID and map.
  void initialise();
  // As LOAD does, but it closes a long file after its first byte.
  void load(std::string_view name, std::size_t size);
  [[nodiscard]] Cycle now() const { return now_; }

 private:
  void pull(SerialLines lines, Cycle cycles);
  // False if the line is not so within `patience` cycles.
  bool await(bool SerialLines::*line, bool low, Cycle patience);
  void expect(bool SerialLines::*line, bool low);
  void command(std::initializer_list<std::uint8_t> bytes);
  void send_name(std::uint8_t channel, std::string_view name);
  void send(std::uint8_t byte, bool attention, bool is_last);
  bool skip_byte();

  DiskDrive& drive_;
  Cycle now_ = 0;
};

}  // namespace latchtrace::c64
