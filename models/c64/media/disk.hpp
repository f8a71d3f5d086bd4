#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace::c64 {

// Both are PETSCII. `?` stands for any character, and `*` for the rest of the name.
bool matches_file_name(std::string_view pattern, std::string_view name);

// A 1541's disk, from a D64 image.
class Disk {
 public:
  enum class FileType : std::uint8_t { Deleted, Sequential, Program, User, Relative };

  struct Place {
    std::uint8_t track = 0;
    std::uint8_t sector = 0;
  };

  struct Entry {
    std::string name;
    FileType type = FileType::Deleted;
    Place start;
    std::uint16_t blocks = 0;
  };

  // 35, 40 or 42 tracks, with or without a table of read errors.
  static bool has_image_size(std::size_t size);

  explicit Disk(ByteView image);

  [[nodiscard]] const std::vector<Entry>& directory() const { return directory_; }
  // The first file that matches and, if `type` is given, is of that type.
  [[nodiscard]] const Entry* find(std::string_view pattern, std::optional<FileType> type) const;
  // Throws if the file's chain of blocks loops or leaves the disk.
  [[nodiscard]] Bytes read(const Entry& entry) const;
  // Empty if the disk has no such block.
  [[nodiscard]] ByteView block(Place place) const;
  // The number that the drive reports when it reads the block: 0, or 20 to 29.
  [[nodiscard]] unsigned read_error(Place place) const;
  // The BASIC program that LOAD "$" gives.
  [[nodiscard]] Bytes listing() const;

 private:
  [[nodiscard]] std::optional<std::size_t> index_of(Place place) const;
  void read_directory();

  Bytes image_;
  std::size_t block_count_;
  std::vector<Entry> directory_;
};

}  // namespace latchtrace::c64
