#pragma once

// AmigaDOS executables.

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

// Addresses in `symbols` and `lines` are offsets in the hunk.
struct Hunk {
  MemoryKind memory = MemoryKind::Any;
  std::uint32_t size = 0;  // in memory; what `bytes` does not fill is zero
  Bytes bytes;
  std::vector<Relocation> relocations;
  std::vector<Symbol> symbols;
  std::vector<SourceLine> lines;
  bool loads_overlays = false;  // from further on in the file, as it runs
};

// By its first longword alone.
bool is_executable(ByteView bytes);
// Object files and link libraries too.
bool is_hunk_file(ByteView bytes);

// At least one hunk. Errors name `file`.
std::vector<Hunk> parse_hunks(ByteView bytes, std::string_view file);

// All of hunk `number` as it lies in memory, when each hunk is at its address in `addresses`.
Bytes relocated(std::span<const Hunk> hunks, std::size_t number,
                std::span<const Address> addresses);

}  // namespace latchtrace::a500
