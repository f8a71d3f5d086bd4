#include "diff/match/data_map.hpp"

namespace latchtrace::match {

void DataMap::learn(Both<Address> first, unsigned size) {
  for (unsigned index = 0; index < size; ++index) {
    Address& in_b = entries_.a[first.a + index].partner;
    Address& in_a = entries_.b[first.b + index].partner;
    if (in_b != unknown || in_a != unknown) continue;
    in_b = first.b + index;
    in_a = first.a + index;
  }
}

Answer DataMap::correspond(Both<Address> addresses) const {
  const std::optional<Address> in_b = partner(Side::A, addresses.a);
  if (in_b) return *in_b == addresses.b ? Answer::Yes : Answer::No;
  return partner(Side::B, addresses.b) ? Answer::No : Answer::Unknown;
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
