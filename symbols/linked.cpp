#include "symbols/linked.hpp"

#include <algorithm>

#include "symbols/fields.hpp"

namespace latchtrace {
namespace {

// A hunk is whole longwords, and elf2hunk adds one where the section already is.
constexpr std::uint32_t max_hunk_padding = 4;

struct PlaceInHunk {
  std::size_t hunk = 0;
  Address offset = 0;
};

bool has_bytes_of(const a500::Hunk& hunk, Address offset, const LinkedSection& section) {
  std::vector<bool> is_relocated(hunk.bytes.size() + 4);
  for (const a500::Relocation& relocation : hunk.relocations) {
    if (relocation.offset < hunk.bytes.size())
      std::fill_n(is_relocated.begin() + relocation.offset, 4, true);
  }
  for (std::size_t i = 0; i < section.bytes.size() && offset + i < hunk.bytes.size(); ++i) {
    if (!is_relocated[offset + i] && hunk.bytes[offset + i] != section.bytes[i]) return false;
  }
  return true;
}

// Each section becomes a hunk, or all become one, in which they keep their addresses.
std::optional<std::vector<PlaceInHunk>> places_of(std::span<const a500::Hunk> hunks,
                                                  const LinkedSections& sections) {
  const bool are_joined = hunks.size() == 1 && sections.size() > 1;
  if (!are_joined && hunks.size() != sections.size()) return std::nullopt;
  std::vector<PlaceInHunk> places;
  std::vector<std::uint64_t> filled(hunks.size());
  for (const LinkedSection& section : sections) {
    const PlaceInHunk place =
        are_joined ? PlaceInHunk{0, section.address} : PlaceInHunk{places.size(), 0};
    if (!has_bytes_of(hunks[place.hunk], place.offset, section)) return std::nullopt;
    filled[place.hunk] = std::max(filled[place.hunk], std::uint64_t{place.offset} + section.size);
    places.push_back(place);
  }
  const auto fills = [](std::uint64_t size, const a500::Hunk& hunk) {
    return size <= hunk.size && hunk.size - size <= max_hunk_padding;
  };
  return std::ranges::equal(filled, hunks, fills) ? std::optional(places) : std::nullopt;
}

}  // namespace

std::optional<LinkedSections> read_linked(const NamedFile& file) {
  if (is_elf(file.bytes)) return read_elf(file);
  return read_linker_map(lines_of_symbol_file(file));
}

bool add_linked(std::span<a500::Hunk> hunks, const LinkedSections& sections) {
  const auto places = places_of(hunks, sections);
  if (!places) return false;
  std::vector<a500::Hunk> linked(hunks.size());
  for (std::size_t i = 0; i < sections.size(); ++i) {
    a500::Hunk& into = linked[(*places)[i].hunk];
    const Address shift = (*places)[i].offset - sections[i].address;
    for (const Symbol& symbol : sections[i].symbols)
      into.symbols.emplace_back(symbol).address += shift;
    for (const SourceLine& line : sections[i].lines) into.lines.emplace_back(line).address += shift;
  }
  // An executable that has names has all that the linker knew, where a map lacks the local ones.
  const bool has_names =
      std::ranges::any_of(hunks, [](const a500::Hunk& hunk) { return !hunk.symbols.empty(); });
  for (std::size_t i = 0; i < hunks.size(); ++i) {
    if (!has_names) hunks[i].symbols = std::move(linked[i].symbols);
    if (!linked[i].lines.empty()) hunks[i].lines = std::move(linked[i].lines);
  }
  return true;
}

}  // namespace latchtrace
