#pragma once

#include "analysis/moment.hpp"
#include "analysis/paged_table.hpp"
#include "diff/both.hpp"
#include "diff/correspondence.hpp"
#include "diff/match/taints.hpp"

namespace latchtrace::match {

enum class Answer : std::uint8_t { Unknown, Yes, No };

// Where each byte of one build's data lies in the other, going by the first pair of instructions
// that used it.
class DataMap {
 public:
  // A loop that clears or copies a block says little of where the variables in it lie. So what it
  // teaches gives way to the first pair of instructions that name one `directly`.
  void learn(Both<Address> first, unsigned size, bool directly);

  [[nodiscard]] std::optional<Address> partner(Side side, Address address) const {
    const Entry* entry = entries_[side].find(address);
    if (entry == nullptr || entry->partner == unknown) return std::nullopt;
    return Address{entry->partner};
  }
  [[nodiscard]] Answer correspond(Both<Address> addresses, bool directly = false) const;
  // How much speaks for the two corresponding: their own history and their neighbours'.
  [[nodiscard]] int support(Both<Address> addresses) const;

  // The suspect for a byte of A that differs although no instruction made it so.
  Taint& taint_of(Address address) { return entries_.a[address].taint; }
  [[nodiscard]] AddressMap map_from(Side side) const;
  void shelve_old_pages() {
    for (const Side side : both_sides) entries_[side].shelve_old_pages();
  }

 private:
  static constexpr Address unknown = ~Address{0} >> 1U;
  struct Entry {
    Address partner : 31 = unknown;
    Address is_named : 1 = 0;
    Taint taint = Taint::None;
  };

  Both<PagedTable<Entry>> entries_;
};

}  // namespace latchtrace::match
