#pragma once

#include <algorithm>
#include <vector>
#include "schemas/header.hpp"

namespace latchtrace {

// The bytes of a program in which its loader put addresses.
class Relocations {
 public:
  explicit Relocations(const Header& header) : pointer_size_(header.machine->cpu.pointer_size) {
    for (const Segment& segment : header.symbols.segments()) {
      for (const std::uint32_t offset : segment.relocations)
        pointers_.push_back(segment.address + offset);
    }
    std::ranges::sort(pointers_);
  }

  [[nodiscard]] bool cover(Address address) const {
    const auto after = std::ranges::upper_bound(pointers_, address);
    return after != pointers_.begin() && address - *std::prev(after) < pointer_size_;
  }

 private:
  Address pointer_size_;
  std::vector<Address> pointers_;
};

}  // namespace latchtrace
