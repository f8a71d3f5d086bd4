#pragma once

#include "diff/match/alignment.hpp"

namespace latchtrace::match {

// Compares the Copper's lists. What the CPU stores in a list is compared as its store, whichever
// frame first sees it. That leaves the MOVEs that came with the program, and each of those needs
// comparing only once.
class CopperLists {
 public:
  explicit CopperLists(Alignment& alignment) : alignment_(alignment) {}

  void observe(Side side, const Frame& frame);
  // Enters the differences before `end` as candidates.
  void compare(Both<Moment> end);

  // The register that the Copper loaded from this byte, if any.
  [[nodiscard]] std::optional<Address> register_fed_by(Side side, Address address) const;

 private:
  struct Move {
    CopperWrite write;  // its first
    Moment at;
    bool as_loaded = false;
    std::uint64_t count = 0;
  };

  [[nodiscard]] bool agree(Both<std::size_t> index) const;
  [[nodiscard]] Both<std::size_t> next_agreement(Both<std::size_t> from) const;
  void report(Both<const Move*> moves, Moment order);
  void report_lone(Side side, std::size_t index, Moment end);

  Alignment& alignment_;
  Both<std::vector<Move>> moves_;          // in order of first execution
  Both<PagedTable<std::uint32_t>> index_;  // from 1, by half the MOVE's address
};

}  // namespace latchtrace::match
