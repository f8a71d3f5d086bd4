#pragma once

// AmigaDOS executables.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/symbols.hpp"

namespace latchtrace::a500 {

inline constexpr std::size_t max_hunks = 4096;
inline constexpr std::size_t longest_source_name = 100;
inline constexpr std::size_t max_source_lines = 500'000;
inline constexpr std::uint32_t max_program_size = 12U << 20U;  // more than any A500 has

enum class MemoryKind : std::uint8_t { Any, Chip, Fast };

struct Relocation {
  std::uint32_t offset = 0;  // of a longword, to which the target's address is added
  std::uint32_t target = 0;  // a hunk's number
  bool is_relative = false;  // the longword's own address is then subtracted
};

// What a program that loads the rest of its file as it runs is given for that.
struct Overlays {
  Bytes table;
  std::uint32_t file_position = 0;  // where the loader stops
};

// The loader fills these in, in a first hunk that has the mark.
namespace overlay_manager {
enum : std::uint32_t { Mark = 4, File = 8, Table = 12, Hunks = 16, End = 24 };
inline constexpr std::uint32_t mark = 0xabcd;
}  // namespace overlay_manager

// Addresses in `symbols` and `lines` are offsets in the hunk.
struct Hunk {
  MemoryKind memory = MemoryKind::Any;
  std::uint32_t size = 0;  // in memory; what `bytes` does not fill is zero
  Bytes bytes;
  std::vector<Relocation> relocations;
  std::vector<Symbol> symbols;
  std::vector<SourceLine> lines;
  std::optional<Overlays> overlays;  // of the first hunk only
};

// By its first longword alone.
bool is_executable(ByteView bytes);
// Object files and link libraries too.
bool is_hunk_file(ByteView bytes);

// At least one hunk. Errors name `file`.
std::vector<Hunk> parse_hunks(ByteView bytes, std::string_view file);

// With one hunk. `code` is whole longwords, and needs no relocation.
Bytes executable_of(ByteView code);

// All of hunk `number` as it lies in memory, when each hunk is at its address in `addresses`.
Bytes relocated(std::span<const Hunk> hunks, std::size_t number,
                std::span<const Address> addresses);

}  // namespace latchtrace::a500
