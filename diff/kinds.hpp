#pragma once

// How two emulators differ, by behaviour and not by place.

#include <limits>
#include <string>

#include "diff/finding.hpp"

namespace latchtrace {

// What the second emulator does otherwise than the first, or a log otherwise than our model.
struct Behaviour {
  static constexpr std::uint32_t any_bits = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint64_t any_amount = std::numeric_limits<std::int64_t>::max();

  std::string name;         // "$D012 steps early"; the same for every program
  std::uint64_t by = 0;     // how much, at most
  std::string unit;         // of that: "cycle"
  std::uint32_t set = 0;    // bits that it has, and the other has not
  std::uint32_t clear = 0;  // and the reverse

  // Whether `other` is the same, and goes no further.
  [[nodiscard]] bool covers(const Behaviour& other) const;
  void widen_to(const Behaviour& other);
  // "$D012 steps early, by 1 cycle"
  [[nodiscard]] std::string text() const;
};

struct DifferenceKind {
  Behaviour behaviour;
  std::uint64_t count = 0;
  bool known = false;
  Finding first;
};

// State that the program inherited and did not set, and that was taken from a log.
struct Adoption {
  std::string what;  // "bytes of RAM"
  std::uint64_t count = 0;
};

}  // namespace latchtrace
