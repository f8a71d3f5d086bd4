#pragma once

#include <vector>

#include "diff/match/origins.hpp"
#include "diff/match/paged_table.hpp"
#include "diff/moment.hpp"

namespace latchtrace::align {

// A byte of one run's memory, and the last store to it that the walk has passed.
struct Cell {
  enum class Store : std::uint8_t {
    None,
    Paired,    // the other run made a corresponding store, to `partner`
    Stray,     // likewise, but `partner` is not where this byte usually lies in the other run
    Lone,      // it made none, which is a finding if shared code reads the byte
    Accepted,  // stray or lone, but excused or already reported
  };

  Moment when;
  Moment when_other;  // where the other run was then
  Origin origin = Origin::None;
  Address partner = 0;
  std::uint8_t value = 0;
  Store store = Store::None;
  bool awaits_match = false;  // it is on the list of lone stores
};

class ShadowMemory {
 public:
  explicit ShadowMemory(std::vector<MemoryImage> initial) : initial_(std::move(initial)) {}

  Cell& operator[](Address address) {
    Cell* cell = cells_.find(address);
    return cell != nullptr ? *cell : add_page(address);
  }
  // Takes no memory for a byte that was never written.
  [[nodiscard]] Cell peek(Address address) const {
    const Cell* cell = cells_.find(address);
    return cell != nullptr ? *cell : Cell{.value = initial_value(address)};
  }
  [[nodiscard]] Bytes bytes(Address first, std::size_t count) const;
  [[nodiscard]] std::uint32_t number(Address first, unsigned size) const;  // high byte first
  [[nodiscard]] bool held_at_start(ByteView bytes) const;
  [[nodiscard]] const PagedTable<Cell>& cells() const { return cells_; }
  void shelve_old_pages() { cells_.shelve_old_pages(); }

 private:
  Cell& add_page(Address address);
  [[nodiscard]] std::uint8_t initial_value(Address address) const;

  std::vector<MemoryImage> initial_;
  PagedTable<Cell> cells_;
};

}  // namespace latchtrace::align
