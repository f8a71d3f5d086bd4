#include "models/a500/media/hunk_symbols.hpp"

#include <algorithm>
#include <set>

#include "models/a500/media/disk_layout.hpp"

namespace latchtrace::a500 {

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
  return {std::move(segments), std::move(symbols), std::move(lines)};
}

}  // namespace latchtrace::a500
