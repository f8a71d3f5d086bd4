#pragma once

// What the floating-point libraries share. Programs branch on the flags that they leave.

#include <algorithm>
#include <cmath>

#include "isa/instruction.hpp"
#include "models/a500/system/guest.hpp"

namespace latchtrace::a500 {

inline void give_with_flags(Guest& guest, std::uint32_t result, double value,
                            bool has_overflowed = false) {
  guest.set_d(0, result);
  const unsigned flags = (value < 0 ? isa::Negative : 0) | (value == 0 ? isa::Zero : 0) |
                         (has_overflowed ? isa::Overflow : 0);
  guest.set_status((guest.status() & ~(isa::Negative | isa::Zero | isa::Overflow | isa::Carry)) |
                   flags);
}

inline void give_whole_part(Guest& guest, double value) {
  const double whole = std::trunc(value);
  const double held = std::isnan(whole) ? 0 : std::clamp<double>(whole, INT32_MIN, INT32_MAX);
  give_with_flags(guest, static_cast<std::int32_t>(held), held, held != whole);
}

inline void give_sign(Guest& guest, double value) {
  give_with_flags(guest, value < 0 ? -1 : value > 0 ? 1 : 0, value);
}

}  // namespace latchtrace::a500
