#include "schemas/symbols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace latchtrace {

namespace {

// Label files list constants too, and those must not name whole stretches of memory.
constexpr Address variable_reach = 4;
constexpr AddressRange chip_pages[] = {{0xd000, 0xdfff}, {0xdff000, 0xdfffff}};

template <class Entry>
const Entry* last_at_or_before(const std::vector<Entry>& entries, Address address) {
  const auto after = std::ranges::upper_bound(entries, address, {}, &Entry::address);
  if (after == entries.begin()) return nullptr;
  return &*std::ranges::lower_bound(entries, std::prev(after)->address, {}, &Entry::address);
}

}  // namespace

SymbolTable::SymbolTable(std::vector<Segment> segments, std::vector<Symbol> symbols,
                         std::vector<SourceLine> lines)
    : segments_(std::move(segments)), symbols_(std::move(symbols)), lines_(std::move(lines)) {
  std::ranges::stable_sort(symbols_, {}, &Symbol::address);
  std::ranges::stable_sort(lines_, {}, &SourceLine::address);
}

std::optional<Address> SymbolTable::find(std::string_view name) const {
  std::optional<Address> other_case;
  bool ambiguous = false;
  for (const Symbol& symbol : symbols_) {
    if (symbol.name == name) return symbol.address;
    if (!equal_ignoring_case(symbol.name, name)) continue;
    ambiguous = ambiguous || (other_case && other_case != symbol.address);
    other_case = symbol.address;
  }
  return ambiguous ? std::nullopt : other_case;
}

const Segment* SymbolTable::segment_at(Address address) const {
  const auto found = std::ranges::find_if(
      segments_, [&](const Segment& segment) { return address - segment.address < segment.size; });
  return found == segments_.end() ? nullptr : &*found;
}

const Symbol* SymbolTable::symbol_at(Address address) const {
  const Symbol* symbol = last_at_or_before(symbols_, address);
  if (symbol == nullptr) return nullptr;
  // Without segments, as in another emulator's log, there is nothing to bound a symbol by.
  if (segments_.empty()) return symbol;
  const Segment* segment = segment_at(address);
  if (segment != nullptr) return symbol->address >= segment->address ? symbol : nullptr;
  const bool is_register = std::ranges::any_of(
      chip_pages, [&](AddressRange page) { return page.contains(symbol->address); });
  return address - symbol->address < (is_register ? 1 : variable_reach) ? symbol : nullptr;
}

AddressRange SymbolTable::extent_of(Address address) const {
  const Segment* segment = segment_at(address);
  Address last = segment != nullptr ? segment->address + segment->size - 1 : address;
  const auto next = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (next != symbols_.end()) {
    last = segments_.empty() ? next->address - 1 : std::min(last, next->address - 1);
  }
  return {address, last};
}

std::string SymbolTable::describe(Address address) const {
  const Symbol* symbol = symbol_at(address);
  if (symbol == nullptr) return {};
  if (symbol->address == address) return symbol->name;
  return fmt::format("{}+{}", symbol->name, address - symbol->address);
}

std::string SymbolTable::source_of(Address address) const {
  const SourceLine* line = last_at_or_before(lines_, address);
  if (line == nullptr) return {};
  const bool covered = line->size != 0 ? address - line->address < line->size
                                       : segment_at(address) == segment_at(line->address);
  return covered ? fmt::format("{}:{}", line->file, line->line) : std::string();
}

}  // namespace latchtrace
