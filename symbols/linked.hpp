#pragma once

// What a linker says of a program: in an ELF file, or in a map.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/a500/media/hunk_file.hpp"
#include "models/launch.hpp"

namespace latchtrace {

// Addresses are the linker's.
struct LinkedSection {
  Address address = 0;
  std::uint32_t size = 0;
  Bytes bytes;  // if they are known
  std::vector<Symbol> symbols;
  std::vector<SourceLine> lines;

  [[nodiscard]] bool contains(std::uint64_t at) const { return at - address < size; }
};

// Those that take up memory, in the linker's order.
using LinkedSections = std::vector<LinkedSection>;

inline constexpr std::size_t max_linked_sections = a500::max_hunks;

bool is_elf(ByteView bytes);
bool is_elf_for(Family family, ByteView bytes);
// With its DWARF lines. Errors name the file.
LinkedSections read_elf(const NamedFile& file);
// Of GNU ld, lld, vlink or ld65; nothing if it is none.
std::optional<LinkedSections> read_linker_map(std::span<const std::string_view> lines);
// Either.
std::optional<LinkedSections> read_linked(const NamedFile& file);

// Gives the hunks the names and lines of the sections that they were made from. False, with nothing
// changed, if those are another build's.
bool add_linked(std::span<a500::Hunk> hunks, const LinkedSections& sections);

}  // namespace latchtrace
