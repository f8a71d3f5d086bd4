#pragma once

#include <map>
#include <unordered_set>

#include "diff/match/alignment.hpp"

namespace latchtrace::match {

// Keeps both runs' memory as far as the walk has come, and finds the differences in it that last.
// It judges state and not stores, so merged, split and reordered stores need no rule.
class Stores {
 public:
  struct Store {
    MemoryCell::Store kind;
    Both<Moment> at;   // where both runs are
    Both<Datum> data;  // only one's, unless they are paired
    Taint taint = Taint::None;
  };

  explicit Stores(Alignment& alignment) : alignment_(alignment) {}

  // Each frame, as the walk first looks at it.
  void note_frame(Side side, const Frame& frame);
  void add(const Store& store);
  // Corresponding instructions read different values from these bytes.
  void note_read(Both<Address> address, Both<Moment> now);
  // Nothing more is stored. What differs now is what the programs keep.
  void finish(Both<Moment> end);

  // Whether the byte differs from every byte of the other run that may be the same variable.
  [[nodiscard]] bool differs(Side side, Address address) const;
  // What the last stores to these chip registers carry.
  [[nodiscard]] Taint taint_of_registers(ChipUse use) const;

 private:
  void write(Side side, const Store& store);
  void probe(Side side, const Store& store);
  void note_intended(Side side, const Datum& datum);
  void enter(Side side, Address address, bool lasts);
  [[nodiscard]] bool is_chip_pointer(const Datum& datum) const;
  [[nodiscard]] bool is_old(Side side, Moment stored, Moment now) const;
  [[nodiscard]] bool can_last(Side side, Address address) const;
  [[nodiscard]] bool is_in_shared_move(Side side, Address address) const;
  [[nodiscard]] std::vector<Address> partners(Side side, Address address) const;

  Alignment& alignment_;
  std::unordered_set<Address> copper_pointers_;  // the words of run A's lists that hold half of one
  Both<std::array<std::vector<CopperWrite>, 4>>
      copper_moves_;  // of the last frames: lists take turns
  std::unordered_set<Address> tainted_registers_;
  Both<std::map<Address, std::uint16_t>> intended_;  // by cell
  Both<std::size_t> steps_a_frame_{};
  mutable std::unordered_map<const Symbol*, std::optional<Address>> namesakes_;
};

}  // namespace latchtrace::match
