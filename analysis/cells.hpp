#pragma once

#include "schemas/events.hpp"

namespace latchtrace {

// Memory or a chip register that holds an intended change, and what is to be shown instead.
struct Cells {
  AddressRange range;
  Space space = Space::Memory;
  std::uint16_t value = 0;

  [[nodiscard]] bool holds(Access access) const {
    return access.is_chip() == (space == Space::Chip) && range.overlaps(access.range());
  }
};

}  // namespace latchtrace
