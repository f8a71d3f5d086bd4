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
    Paired,  // the other run made a corresponding store
    Lone,    // it went another way
    Own,     // its build lacks the code
    Stack,
  };

  Moment when;
  Moment when_other;  // where the other run was then
  Taint taint = Taint::None;
  std::uint8_t value = 0;
  Store store = Store::None;
  std::uint8_t reuses = 0;    // how often one instruction soon overwrote another's store
  bool was_read : 1 = false;  // since that store, while it differed
  bool has_lasted : 1 = false;
};

class TaintedMemory {
 public:
  explicit TaintedMemory(std::vector<MemoryImage> initial) : initial_(std::move(initial)) {}

  MemoryCell& operator[](Address address) {
    MemoryCell* cell = cells_.find(address);
    return cell != nullptr ? *cell : add_page(address);
  }
  // Only before the first store.
  void load(Address address, std::uint8_t value);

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
