#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace {

// One without a name marks the end of the symbol before it: what follows has no name.
struct Symbol {
  std::string name;
  Address address = 0;

  bool operator==(const Symbol&) const = default;
};

struct SourceLine {
  Address address = 0;
  std::uint32_t size = 0;  // bytes that the line made; 0 for "up to the next line or routine"
  std::string file;        // without its folder
  std::uint32_t line = 0;

  bool operator==(const SourceLine&) const = default;
};

// A piece of the program as it was loaded: a hunk, a PRG's body, a cartridge's window.
struct Segment {
  Address address = 0;
  std::uint32_t size = 0;
  std::optional<std::uint32_t> hunk;
  std::vector<std::uint32_t> relocations;  // offsets of the longwords that hold addresses

  bool operator==(const Segment&) const = default;
};

// Names for the addresses of one loaded program.
class SymbolTable {
 public:
  SymbolTable() = default;
  // Of several symbols at one address, the first given names it. elf2hunk's `main@75c` becomes
  // `main`, which ends after $75c bytes.
  SymbolTable(std::vector<Segment> segments, std::vector<Symbol> symbols,
              std::vector<SourceLine> lines);

  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }
  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }  // by address
  [[nodiscard]] const std::vector<SourceLine>& lines() const { return lines_; }  // by address
  [[nodiscard]] std::size_t name_count() const;

  // By exact name, or else in any letter case if that is unambiguous.
  [[nodiscard]] std::optional<Address> find(std::string_view name) const;
  [[nodiscard]] const Segment* segment_at(Address address) const;
  // The last symbol at or before `address` in its segment. Outside the segments a symbol covers
  // only the few bytes of a variable.
  [[nodiscard]] const Symbol* symbol_at(Address address) const;
  // From a symbol to just before the next.
  [[nodiscard]] AddressRange extent_of(Address address) const;
  // "boxes_overlap+44", or empty.
  [[nodiscard]] std::string describe(Address address) const;
  // "collision.inc:19", or empty.
  [[nodiscard]] std::string source_of(Address address) const;

  bool operator==(const SymbolTable&) const = default;

 private:
  std::vector<Segment> segments_;
  std::vector<Symbol> symbols_;
  std::vector<SourceLine> lines_;
};

}  // namespace latchtrace
