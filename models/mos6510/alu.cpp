#include "models/mos6510/alu.hpp"

namespace latchtrace::mos6510 {

// Z comes from the binary sum, N and V from the sum before its upper digit is corrected.
void Alu::add_decimal(std::uint8_t value) {
  const unsigned carry = status & CarryBit;
  unsigned low = (a & 0x0fU) + (value & 0x0fU) + carry;
  if (low > 9) low = ((low + 6) & 0x0fU) + 0x10;
  unsigned sum = (a & 0xf0U) + (value & 0xf0U) + low;
  set(ZeroBit, ((a + value + carry) & 0xffU) == 0);
  set(NegativeBit, (sum & 0x80U) != 0);
  set(OverflowBit, ((a ^ sum) & (value ^ sum) & 0x80U) != 0);
  if (sum >= 0xa0) sum += 0x60;
  set(CarryBit, sum > 0xff);
  a = sum;
}

// All flags are those of the binary difference.
void Alu::subtract_decimal(std::uint8_t value) {
  int low = (a & 0x0f) - (value & 0x0f) - (has(CarryBit) ? 0 : 1);
  if (low < 0) low = ((low - 6) & 0x0f) - 0x10;
  int difference = (a & 0xf0) - (value & 0xf0) + low;
  if (difference < 0) difference -= 0x60;
  add_binary(~value);
  a = difference;
}

// ARR passes through the adder, which sets V and C and, in decimal mode, corrects each digit.
void Alu::and_rotate_right(std::uint8_t value) {
  const unsigned masked = a & value;
  a = shift_right(masked, has(CarryBit));
  set(OverflowBit, ((a ^ masked) & 0x40U) != 0);
  set(CarryBit, (masked & 0x80U) != 0);
  if (!has(DecimalBit)) return;
  if ((masked & 0x0fU) >= 0x05) a = (a & 0xf0U) | ((a + 6) & 0x0fU);
  set(CarryBit, masked >= 0x50);
  if (has(CarryBit)) a += 0x60;
}

}  // namespace latchtrace::mos6510
