#include "models/m68000/alu.hpp"

#include <bit>

namespace latchtrace::m68000 {
namespace {

Quotient overflowed(std::uint32_t& status, std::uint32_t dividend, unsigned clocks) {
  set_flags(status, nzvc, isa::Negative | isa::Overflow);
  return {dividend, clocks};
}

std::uint32_t packed(std::uint32_t& status, std::uint16_t quotient, std::uint16_t remainder) {
  return (std::uint32_t{remainder} << 16U) | tested<2>(status, quotient);
}

std::uint32_t magnitude(std::int64_t value) { return value < 0 ? -value : value; }

}  // namespace

// The microcode finds one bit of the quotient a turn. Of the first 15 turns, one takes 2 clocks
// more if it must compare, and 2 more again if it cannot subtract.
Quotient divide_unsigned(std::uint32_t& status, std::uint32_t dividend, std::uint16_t divisor) {
  const std::uint64_t aligned = std::uint64_t{divisor} << 16U;
  if (dividend >= aligned) return overflowed(status, dividend, 6);
  unsigned clocks = 72;
  std::uint64_t rest = dividend;
  for (unsigned turn = 0; turn < 15; ++turn) {
    rest <<= 1U;
    if (rest <= size_mask<4>) clocks += rest >= aligned ? 2 : 4;
    if (rest >= aligned) rest -= aligned;
  }
  return {packed(status, dividend / divisor, dividend % divisor), clocks};
}

// It divides the magnitudes, with 2 clocks more for each zero in the quotient's upper 15 bits.
Quotient divide_signed(std::uint32_t& status, std::uint32_t dividend, std::uint16_t divisor) {
  const std::int64_t top = as_signed<4>(dividend);
  const std::int64_t bottom = as_signed<2>(divisor);
  const std::int64_t quotient = top / bottom;
  if (magnitude(quotient) > size_mask<2>) return overflowed(status, dividend, top < 0 ? 14 : 12);
  const unsigned for_signs = bottom < 0 ? (top < 0 ? 4 : 2) : (top < 0 ? 6 : 0);
  const unsigned clocks = 116 + for_signs + 2 * (15 - std::popcount(magnitude(quotient) >> 1U));
  if (quotient != as_signed<2>(quotient)) return overflowed(status, dividend, clocks);
  return {packed(status, quotient, top % bottom), clocks};
}

}  // namespace latchtrace::m68000
