#include "diff/explain/leads/loaded_data.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diff/explain/wording.hpp"
#include "diff/relocations.hpp"

namespace latchtrace {

namespace {

// Bytes on either side that are held against each other: a sprite, or a row of a bitplane.
constexpr int surroundings = 48;
// Equal bytes that an edit may hold: between two rows of a picture where a symbol bounds it, and
// otherwise between two rows of a character.
constexpr int longest_gap_in_symbol = 256;
constexpr int longest_gap = 16;

// Of the bytes around two addresses, leaving out those that are empty in both.
struct Likeness {
  int filled = 0;
  int equal = 0;
};

Likeness likeness_of(LeadFinder& finder, Both<Address> address, Both<Cycle> when) {
  Both<Bytes> around;
  for (const Side side : both_sides) {
    const std::uint64_t frame = finder.writes(side).span_at(when[side]).number;
    const auto& memory = finder.inspector(side).state_before(frame).snapshot.keyframe.memory;
    for (int n = -surroundings; n < surroundings; ++n) {
      const std::uint8_t* byte = byte_in(memory, address[side] + n);
      around[side].push_back(byte == nullptr ? 0 : *byte);
    }
  }
  Likeness likeness;
  for (std::size_t n = 0; n < around.a.size(); ++n) {
    if (around.a[n] == 0 && around.b[n] == 0) continue;
    ++likeness.filled;
    if (around.a[n] == around.b[n]) ++likeness.equal;
  }
  return likeness;
}

std::optional<Sameness> by_symbols(const Both<const SymbolTable*>& tables, Both<Address> address) {
  const Both<const Symbol*> symbol{tables.a->symbol_at(address.a), tables.b->symbol_at(address.b)};
  if (symbol.a == nullptr || symbol.b == nullptr) return std::nullopt;
  if (symbol.a->name != symbol.b->name && tables.b->find(symbol.a->name) != symbol.b->address) {
    const bool both_have_both = tables.b->find(symbol.a->name) && tables.a->find(symbol.b->name);
    return both_have_both ? std::optional(Sameness::Other) : std::nullopt;
  }
  if (address.a - symbol.a->address == address.b - symbol.b->address) return Sameness::Same;
  const bool same_size = tables.a->extent_of(symbol.a->address).size() ==
                         tables.b->extent_of(symbol.b->address).size();
  return same_size ? std::optional(Sameness::Other) : std::nullopt;
}

// Where A's address would lie in B if nothing had moved within its hunk.
Address unmoved(const Both<const SymbolTable*>& tables, Address in_a) {
  const Segment* segment = tables.a->segment_at(in_a);
  if (segment == nullptr || !segment->hunk) return in_a;
  const auto& in_b = tables.b->segments();
  const auto twin = std::ranges::find(in_b, segment->hunk, &Segment::hunk);
  return twin == in_b.end() ? in_a : twin->address + (in_a - segment->address);
}

// How far an edit of one byte can reach in a run, and the bytes that only relocation changed.
struct EditBounds {
  AddressRange range{0, ~0U};
  bool is_named = false;
  Relocations relocations;

  EditBounds(const Header& header, Address address) : relocations(header) {
    const SymbolTable& symbols = header.symbols;
    const Segment* segment = symbols.segment_at(address);
    if (segment == nullptr) return;
    const Symbol* symbol = symbols.symbol_at(address);
    is_named = symbol != nullptr;
    range = is_named ? symbols.extent_of(symbol->address)
                     : AddressRange{segment->address, segment->address + segment->size - 1};
  }

  [[nodiscard]] bool allows(Address address) const {
    return range.contains(address) && !relocations.cover(address);
  }
};

}  // namespace

Sameness sameness_of(LeadFinder& finder, Both<Address> address, Both<Cycle> when) {
  const Both<const SymbolTable*> tables{&finder.history(Side::A).header().symbols,
                                        &finder.history(Side::B).header().symbols};
  if (address.a == address.b) return Sameness::Same;
  if (const auto verdict = by_symbols(tables, address)) return *verdict;
  const Likeness likeness = likeness_of(finder, address, when);
  const Address in_place = unmoved(tables, address.a);
  if (in_place == address.b) return Sameness::Same;
  const Likeness left_behind = likeness_of(finder, {address.a, in_place}, when);
  if (left_behind.filled > 0 && left_behind.equal == left_behind.filled)
    return Sameness::ProbablyOther;
  return 2 * likeness.equal >= likeness.filled ? Sameness::ProbablySame : Sameness::ProbablyOther;
}

Point copper_point(History& history, Address address, Address target, std::uint16_t value,
                   Cycle when) {
  const FrameSpan span = history.writes().span_at(when);
  const auto offset = static_cast<std::uint32_t>(std::max<Cycle>(when - span.timing.origin, 0));
  return point_at(history.header(), history.frame(span.number), {offset, target, value, address});
}

Lead lead_to_loaded_data(LeadFinder& finder, const ChipInput& input, bool from_disk,
                         const Path& path) {
  Both<std::vector<MemoryImage>> memory;
  for (const Side side : both_sides) {
    const std::uint64_t frame =
        from_disk ? finder.writes(side).span_at(input.when[side]).number : 0;
    memory[side] = finder.inspector(side).state_before(frame).snapshot.keyframe.memory;
  }
  const Both<EditBounds> bounds{{finder.history(Side::A).header(), input.address.a},
                                {finder.history(Side::B).header(), input.address.b}};
  const int gap = bounds.a.is_named && bounds.b.is_named ? longest_gap_in_symbol : longest_gap;
  const auto reach = [&](int direction) {
    int farthest = 0;
    for (int n = direction; std::abs(n - farthest) <= gap; n += direction) {
      const Both<Address> at{input.address.a + n, input.address.b + n};
      const Both<const std::uint8_t*> byte{byte_in(memory.a, at.a), byte_in(memory.b, at.b)};
      if (byte.a == nullptr || byte.b == nullptr || !bounds.a.allows(at.a) ||
          !bounds.b.allows(at.b))
        break;
      if (*byte.a != *byte.b) farthest = n;
    }
    return farthest;
  };
  const int first = reach(-1);
  const int last = reach(1);

  Lead lead;
  for (const Side side : both_sides) {
    History& history = finder.history(side);
    const Address address = input.address[side] + first;
    lead.extent[side] = {address, input.address[side] + last};
    Point& point =
        lead.loaded[side].emplace(copper_point(history, address, 0, 0, input.when[side]));
    point.by_copper = false;
    if (!has_own_label(history.header(), address)) point.symbol.clear();
    point.value = first == 0 ? input.value[side] : *byte_in(memory[side], address);
    point.address = address;
    point.target = name_of_data(history.header(), address);
    point.text = fmt::format("data {}", hex_of(*point.value, 1));
  }
  const std::uint32_t size = lead.extent.b.size();
  const std::string what = fmt::format("{} differs as {}{}", lead.loaded.b->target,
                                       from_disk ? "read from disk" : "loaded",
                                       size == 1 ? "" : fmt::format(", over {} bytes", size));
  lead.path = after({Side::B, what, {}, Cause::Kind::Data}, path);
  return lead;
}

}  // namespace latchtrace
