#include "schemas/symbols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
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

struct SizedName {
  std::string_view name;
  Address size = 0;
};

std::optional<SizedName> split_size(std::string_view name) {
  const std::size_t mark = name.rfind('@');
  if (mark == 0 || mark == std::string_view::npos) return std::nullopt;
  const auto size = parse_number("$" + std::string(name.substr(mark + 1)));
  if (!size) return std::nullopt;
  return SizedName{name.substr(0, mark), static_cast<Address>(*size)};
}

// elf2hunk gives every name a size. Those of the linker, such as `_edata`, have size 0, and go
// last.
void take_sizes_from_names(std::vector<Symbol>& symbols) {
  std::vector<Symbol> sized;
  std::vector<Symbol> rest;
  for (const Symbol& symbol : symbols) {
    const std::optional<SizedName> split = split_size(symbol.name);
    if (!split && !symbol.name.empty()) return;
    if (!split) {
      rest.push_back(symbol);
    } else if (split->size == 0) {
      rest.push_back({std::string(split->name), symbol.address});
    } else {
      sized.push_back({std::string(split->name), symbol.address});
      rest.push_back({"", symbol.address + split->size});
    }
  }
  symbols = std::move(sized);
  symbols.insert(symbols.end(), rest.begin(), rest.end());
}

}  // namespace

SymbolTable::SymbolTable(std::vector<Segment> segments, std::vector<Symbol> symbols,
                         std::vector<SourceLine> lines)
    : segments_(std::move(segments)), symbols_(std::move(symbols)), lines_(std::move(lines)) {
  if (!segments_.empty() && segments_.front().hunk) take_sizes_from_names(symbols_);
  std::ranges::stable_sort(symbols_, {}, [](const Symbol& symbol) {
    // `sample_end` says less of an address than the name of what begins there.
    return std::tuple(symbol.address, symbol.name.empty(), symbol.name.ends_with("_end"));
  });
  // An end says nothing where another symbol begins.
  const auto repeats = [](const Symbol& kept, const Symbol& next) {
    return next.name.empty() && next.address == kept.address;
  };
  symbols_.erase(std::unique(symbols_.begin(), symbols_.end(), repeats), symbols_.end());
  std::ranges::stable_sort(lines_, {}, &SourceLine::address);
}

std::size_t SymbolTable::name_count() const {
  return std::ranges::count_if(symbols_, [](const Symbol& symbol) { return !symbol.name.empty(); });
}

std::optional<Address> SymbolTable::find(std::string_view name) const {
  if (name.empty()) return std::nullopt;
  std::optional<Address> other_case;
  bool ambiguous = false;
  for (const Symbol& symbol : symbols_) {
    if (symbol.name == name) return symbol.address;
    if (!equal_ignoring_case(symbol.name, name)) continue;
    ambiguous = ambiguous || (other_case && other_case != symbol.address);
    other_case = symbol.address;
  }
  if (other_case) return ambiguous ? std::nullopt : other_case;
  const std::optional<SizedName> split = split_size(name);
  return split && split->name.find('@') == std::string_view::npos ? find(split->name)
                                                                  : std::nullopt;
}

const Segment* SymbolTable::segment_at(Address address) const {
  const auto found = std::ranges::find_if(
      segments_, [&](const Segment& segment) { return address - segment.address < segment.size; });
  return found == segments_.end() ? nullptr : &*found;
}

const Symbol* SymbolTable::symbol_at(Address address) const {
  const Symbol* symbol = last_at_or_before(symbols_, address);
  if (symbol == nullptr || symbol->name.empty()) return nullptr;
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
  // A routine that begins without a line of its own is from a file that has none. A macro may make
  // local labels within one line.
  const Symbol* symbol = last_at_or_before(symbols_, address);
  const bool other_routine =
      symbol != nullptr && symbol->address > line->address && !symbol->name.starts_with('.');
  const bool covered = line->size != 0
                           ? address - line->address < line->size
                           : !other_routine && segment_at(address) == segment_at(line->address);
  return covered ? fmt::format("{}:{}", line->file, line->line) : std::string();
}

}  // namespace latchtrace
