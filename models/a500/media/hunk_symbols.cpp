#include "models/a500/media/hunk_symbols.hpp"

#include <algorithm>
#include <set>

#include "models/a500/media/big_endian.hpp"
#include "models/a500/media/disk_layout.hpp"

namespace latchtrace::a500 {
namespace {

std::uint32_t opcode_before(const Hunk& hunk, std::uint32_t offset, std::uint32_t distance) {
  if (offset < distance || offset > hunk.bytes.size()) return 0;
  return hunk.bytes[offset - distance] << 8U | hunk.bytes[offset - distance + 1];
}

// Whether the code before `offset` ends in RTS, RTE or BRA.S, and perhaps a linker's padding.
bool follows_end_of_routine(const Hunk& hunk, std::uint32_t offset) {
  constexpr std::uint32_t nop = 0x4e71;
  std::uint32_t last = opcode_before(hunk, offset, 2);
  if (last == 0 || last == nop) last = opcode_before(hunk, offset, 4);
  return last == 0x4e75 || last == 0x4e73 || (last > 0x6000 && last <= 0x60ff);
}

// An assembler calls its own local labels with BSR. A JSR that the linker filled in, to a place
// that has no line and that nothing runs into, enters an object file that has no names.
void end_symbols_at_foreign_code(std::span<const Hunk> hunks, std::span<const Address> addresses,
                                 std::vector<Symbol>& symbols,
                                 const std::vector<SourceLine>& lines) {
  constexpr std::uint32_t jsr_absolute = 0x4eb9;
  if (symbols.empty() && lines.empty()) return;
  std::set<Address> entries;
  for (const Hunk& hunk : hunks) {
    for (const auto [offset, target, is_relative] : hunk.relocations) {
      if (offset + 4 > hunk.bytes.size() || opcode_before(hunk, offset, 2) != jsr_absolute)
        continue;
      const std::uint32_t entry = longword_at(hunk.bytes, offset);
      if (follows_end_of_routine(hunks[target], entry)) entries.insert(addresses[target] + entry);
    }
  }
  for (const SourceLine& line : lines) entries.erase(line.address);
  for (const Address entry : entries) symbols.push_back({"", entry});
}

}  // namespace

std::vector<Hunk> hunks_to_describe(const Program& program) {
  if (!program.is_boot_block()) return program.hunks;
  const ByteView code = ByteView(*program.disk).first(disk::boot_size);
  return {{.size = disk::boot_size, .bytes = {code.begin(), code.end()}}};
}

SymbolTable symbols_of(std::span<const Hunk> hunks, std::span<const Address> addresses) {
  std::vector<Segment> segments;
  std::vector<Symbol> symbols;
  std::vector<SourceLine> lines;
  std::set<std::pair<Address, std::string_view>> seen;
  for (std::uint32_t n = 0; n < hunks.size(); ++n) {
    Segment& segment = segments.emplace_back(Segment{addresses[n], hunks[n].size, n});
    for (const Relocation& relocation : hunks[n].relocations) {
      if (!relocation.is_relative) segment.relocations.push_back(relocation.offset);
    }
    std::ranges::sort(segment.relocations);
    for (const auto& [name, offset] : hunks[n].symbols) {
      if (seen.emplace(addresses[n] + offset, name).second)
        symbols.push_back({name, addresses[n] + offset});
    }
    for (const SourceLine& line : hunks[n].lines) lines.emplace_back(line).address += addresses[n];
  }
  end_symbols_at_foreign_code(hunks, addresses, symbols, lines);
  return {std::move(segments), std::move(symbols), std::move(lines)};
}

}  // namespace latchtrace::a500
