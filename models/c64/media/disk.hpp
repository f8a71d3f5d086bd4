#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace::c64 {

// Both are PETSCII. `?` stands for any character, and `*` for the rest of the name.
bool matches_file_name(std::string_view pattern, std::string_view name);

// A disk's blocks and files, from a D64, D71 or D81 image.
class Disk {
 public:
  static constexpr std::size_t block_size = 256;

  enum class Kind : std::uint8_t { For1541, For1571, For1581 };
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

  // Up to the first block that cannot be read, if there is one.
  struct Content {
    Bytes bytes;
    unsigned error = 0;
  };

  static unsigned sectors_on_1541(unsigned track);
  // A D64 has 35 to 42 tracks. Any image comes with or without a table of read errors.
  static bool has_image_size(std::size_t size);

  explicit Disk(ByteView image);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] std::vector<Entry> directory() const;
  // The first file that matches and, if `type` is given, is of that type.
  [[nodiscard]] std::optional<Entry> find(std::string_view pattern,
                                          std::optional<FileType> type) const;
  // Throws if the file's chain of blocks loops or leaves the disk.
  [[nodiscard]] Content read(const Entry& entry) const;
  // Empty if the disk has no such block.
  [[nodiscard]] ByteView block(Place place) const;
  // The number that the drive reports when it reads the block: 0, or 20 to 29.
  [[nodiscard]] unsigned read_error(Place place) const;
  // `bytes` may be empty. A place that the disk lacks is passed over.
  void set_block(Place place, ByteView bytes, unsigned error);
  // The two characters that it was formatted with.
  [[nodiscard]] ByteView id() const;
  // The BASIC program that LOAD "$" gives.
  [[nodiscard]] Bytes listing() const;

 private:
  [[nodiscard]] std::optional<std::size_t> index_of(Place place) const;
  [[nodiscard]] Place header_place() const;
  [[nodiscard]] unsigned free_blocks() const;

  Bytes image_;
  Kind kind_;
  std::size_t block_count_;
};

}  // namespace latchtrace::c64
