#pragma once

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// A 6581, as far as a program can read it back. Only the low five bits of an address count.
class Sid {
 public:
  std::uint8_t read(unsigned address, Cycle now);
  void write(unsigned address, std::uint8_t value, Cycle now);
  [[nodiscard]] std::uint8_t peek(unsigned address, Cycle now) const;
  // The last value written to a register.
  [[nodiscard]] std::uint8_t written(unsigned address) const;

  void transfer(StateArchive& archive);
};

}  // namespace latchtrace::c64
