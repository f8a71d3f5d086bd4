#pragma once

#include <array>
#include <optional>
#include <string>

#include "models/c64/media/disk.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// What a 1541's DOS answers, with a write-protected disk in it. It has no CPU, so a command that
// needs one throws an Error.
class Drive {
 public:
  static constexpr unsigned device_number = 8;
  static constexpr unsigned load_channel = 0;
  static constexpr unsigned command_channel = 15;

  explicit Drive(Disk disk);

  void open(unsigned channel, std::string_view name);
  void close(unsigned channel) { channels_[channel] = {}; }
  void write(unsigned channel, std::string_view bytes);
  [[nodiscard]] ByteView unread(unsigned channel) const;
  void take_byte(unsigned channel);

  void transfer(StateArchive& archive) { archive(channels_); }

 private:
  enum class Status : std::uint8_t;

  struct Channel {
    Bytes bytes;
    std::uint32_t position = 0;

    void transfer(StateArchive& archive) { archive(bytes, position); }
  };

  Status open_file(unsigned channel, std::string_view name);
  Status execute(std::string_view command);
  Status execute_on_block(std::string_view command);
  void report(Status status);

  Disk disk_;
  std::array<Channel, command_channel + 1> channels_;
};

}  // namespace latchtrace::c64
