#pragma once

// Which units of one image are which of the other.

#include <vector>

#include "diff/both.hpp"
#include "diff/programs/image.hpp"

namespace latchtrace::programs {

struct Pairing {
  static constexpr std::uint32_t none = ~0U;

  // Units from `first` to just before `end`.
  struct Span {
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    [[nodiscard]] std::uint32_t size() const { return end - first; }
  };

  std::vector<Both<Address>> names;          // where each has a symbol of one name, in A's order
  Both<std::vector<std::uint32_t>> partner;  // of each unit, or `none`
  Both<std::vector<bool>> shared;            // it lies in a long stretch that both have
  std::vector<Both<Span>> gaps;              // unpaired units that stand in each other's place
};

// Pairs by the names first, then by stretches that each image has once, wherever they lie, and then
// what is left between those. Partners have one shape, and may differ in their operands.
Pairing pair_images(const Image& a, const Image& b);

}  // namespace latchtrace::programs
