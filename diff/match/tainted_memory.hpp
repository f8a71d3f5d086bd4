#pragma once

#include <vector>

#include "analysis/moment.hpp"
#include "analysis/paged_table.hpp"
#include "diff/finding.hpp"
#include "diff/match/taints.hpp"

namespace latchtrace::match {

// A byte of one run's memory, and the last store to it that the walk has passed.
struct MemoryCell {
  enum class Store : std::uint8_t {
    None,
    Paired,    // the other run made a corresponding store, to `partner`
    Stray,     // likewise, but `partner` is not where this byte usually lies in the other run
    Lone,      // it made none, which is a finding if shared code reads the byte
    Accepted,  // stray or lone, but excused or already reported
  };

  Moment when;
  Moment when_other;  // where the other run was then
  Taint taint = Taint::None;
  Address partner = 0;
  std::uint8_t value = 0;
  Store store = Store::None;
  bool awaits_match = false;  // it is on the list of lone stores
};

class TaintedMemory {
 public:
  explicit TaintedMemory(std::vector<MemoryImage> initial) : initial_(std::move(initial)) {}

  MemoryCell& operator[](Address address) {
    MemoryCell* cell = cells_.find(address);
    return cell != nullptr ? *cell : add_page(address);
  }
  // Takes no memory for a byte that was never written.
  [[nodiscard]] MemoryCell peek(Address address) const {
    const MemoryCell* cell = cells_.find(address);
    return cell != nullptr ? *cell : MemoryCell{.value = initial_value(address)};
  }
  [[nodiscard]] Bytes bytes(Address first, std::size_t count) const;
  [[nodiscard]] std::uint32_t number(Address first, unsigned size) const;  // high byte first
  [[nodiscard]] bool held_at_start(ByteView bytes) const;
  [[nodiscard]] const PagedTable<MemoryCell>& cells() const { return cells_; }
  void shelve_old_pages() { cells_.shelve_old_pages(); }

 private:
  MemoryCell& add_page(Address address);
  [[nodiscard]] std::uint8_t initial_value(Address address) const;

  std::vector<MemoryImage> initial_;
  PagedTable<MemoryCell> cells_;
};

}  // namespace latchtrace::match
