#include "diff/match/data_map.hpp"

#include <algorithm>

namespace latchtrace::match {

void DataMap::learn(Both<Address> first, unsigned size, bool directly) {
  for (unsigned index = 0; index < size; ++index) {
    const Both<Entry*> known{&entries_.a[first.a + index], &entries_.b[first.b + index]};
    const auto stands = [&](Side side) {
      return known[side]->partner != unknown && (!directly || known[side]->is_named != 0);
    };
    if (std::ranges::any_of(both_sides, stands)) continue;
    for (const Side side : both_sides) {
      if (known[side]->partner != unknown)
        entries_[other(side)][known[side]->partner].partner = unknown;
    }
    for (const Side side : both_sides) {
      known[side]->partner = first[other(side)] + index;
      known[side]->is_named = directly ? 1 : 0;
    }
  }
}

Answer DataMap::correspond(Both<Address> addresses, bool directly) const {
  for (const Side side : both_sides) {
    const Entry* entry = entries_[side].find(addresses[side]);
    if (entry == nullptr || entry->partner == unknown || (directly && entry->is_named == 0))
      continue;
    return entry->partner == addresses[other(side)] ? Answer::Yes : Answer::No;
  }
  return Answer::Unknown;
}

int DataMap::support(Both<Address> addresses) const {
  constexpr int reach = 4;
  int support = addresses.a == addresses.b ? 2 : 0;
  for (int step = -reach; step <= reach; ++step) {
    if (partner(Side::A, addresses.a + step) == addresses.b + step) ++support;
  }
  return support;
}

AddressMap DataMap::map_from(Side side) const {
  std::vector<AddressMap::Entry> known;
  entries_[side].for_each([&](Address address, const Entry& entry) {
    if (entry.partner == unknown || address >= chip_space) return;
    AddressMap::Entry* last = known.empty() ? nullptr : &known.back();
    if (last != nullptr && last->from + last->size == address &&
        last->to + last->size == entry.partner) {
      ++last->size;
    } else {
      known.push_back({address, entry.partner});
    }
  });
  return AddressMap(std::move(known));
}

}  // namespace latchtrace::match
