#pragma once

// The blocks of an AmigaDOS floppy, old (OFS) or fast (FFS) file system.

#include <string_view>

#include "models/a500/media/big_endian.hpp"

namespace latchtrace::a500::disk {

inline constexpr std::size_t block_size = 512;
inline constexpr std::size_t cylinder_size = 2 * 11 * block_size;
inline constexpr std::size_t standard_size = 80 * cylinder_size;
inline constexpr std::size_t largest_size = 84 * cylinder_size;
inline constexpr std::size_t boot_size = 2 * block_size;
inline constexpr std::size_t boot_code = 12;
inline constexpr std::uint32_t root_block = 880;

// In the byte after "DOS".
enum Flavour : std::uint8_t { Fast = 1, International = 2, DirectoryCache = 4, LongNames = 6 };

// Offsets in a block.
enum Field : std::uint16_t {
  Type = 0,
  Owner = 4,  // a header's own number, or a data block's header
  Count = 8,  // of a header's data blocks; a data block's place in its file, from 1
  Used = 12,  // a data block's bytes; the root's table entries
  NextData = 16,
  Checksum = 20,
  Table = 24,  // of a folder's hash chains, or backwards of a file's data blocks
  BitmapValid = 312,
  Bitmap = 316,
  Protection = 320,
  FileSize = 324,
  Comment = 328,  // with LongNames, the name and then the comment
  BitmapExtension = 416,
  Date = 420,
  Name = 432,
  LongNamesDate = 452,
  NextInChain = 496,
  Parent = 500,
  Extension = 504,
  Subtype = 508,
};
inline constexpr std::size_t table_entries = 72;
inline constexpr std::size_t longest_name = 30;
inline constexpr std::size_t longest_long_name = 107;
inline constexpr std::size_t longest_comment = 79;
// The hard disk on which an executable and its folder are put has one head.
inline constexpr std::uint32_t hard_track_blocks = 32;
inline constexpr std::size_t old_data_size = block_size - Table;

enum BlockType : std::uint32_t { HeaderBlock = 2, DataBlock = 8, ExtensionBlock = 16 };
enum Subtypes : std::uint32_t { RootEntry = 1, FolderEntry = 2, FileEntry = 0xfffffffd };

constexpr std::size_t data_pointer(std::size_t index) {
  return Table + 4 * (table_entries - 1 - index);
}

// Only the later flavours know the letters of Latin-1.
constexpr std::uint8_t upper_case(std::uint8_t letter, std::uint8_t flavour) {
  const bool is_accented =
      flavour >= International && letter >= 0xe0 && letter <= 0xfe && letter != 0xf7;
  return (letter >= 'a' && letter <= 'z') || is_accented ? letter - ('a' - 'A') : letter;
}

constexpr std::size_t hash_chain_of(std::string_view name, std::uint8_t flavour) {
  std::size_t hash = name.size();
  for (const char letter : name) hash = (hash * 13 + upper_case(letter, flavour)) & 0x7ffU;
  return hash % table_entries;
}

// Zero for a sound block.
constexpr std::uint32_t block_sum(ByteView block) {
  std::uint32_t sum = 0;
  for (std::size_t at = 0; at < block_size; at += 4) sum += longword_at(block, at);
  return sum;
}

// With the carries added back. All ones for a boot block that Kickstart will run.
constexpr std::uint32_t boot_sum(ByteView image) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < boot_size; at += 4) {
    sum += longword_at(image, at);
    sum = (sum & 0xffffffffU) + (sum >> 32U);
  }
  return sum;
}

}  // namespace latchtrace::a500::disk
