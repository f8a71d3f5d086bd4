#pragma once

// The fixed set of formulas that predict one slot of a step from others. They are guesses, not a
// CPU: a wrong one costs bytes, never truth. Changing any of them changes the format.

#include <algorithm>
#include <bit>

#include "schemas/codec/slots.hpp"

namespace latchtrace::codec {

enum class Method : std::uint8_t {
  Copy,    // x
  Result,  // of the function
  Flags,   // of the function, where the CPU's status register has them
  Repeat,  // what this slot held the last time
  Load,    // an access's value, from the shadow memory
  Beam,    // an access's value: line * 256 + column, `constant` clocks later
  Code,    // Step::code, from the shadow memory
  Pc,      // an address: the step's own plus `constant`
  Store,   // no prediction: a write enters the shadow memory. Never in a file.
};

enum class Function : std::uint8_t {
  X,
  Add,
  Subtract,  // y - x
  SubtractFromX,
  And,
  Or,
  Xor,
  AddWord,       // y's low word, signed
  SubtractWord,  // y - x's low word, signed
  AddInPage,     // no carry out of the low byte
  AddByte,       // y's low byte, signed
  AddWithCarry,
  SubtractWithCarry,
  ShiftLeft,  // y, by x
  ShiftRight,
  ShiftRightSigned,
  RotateLeft,
  RotateRight,
  RotateLeftThroughCarry,  // by one
  RotateRightThroughCarry,
  TestBit,  // bit x of y
  SetBit,
  ClearBit,
  TestMask,  // x & y, with N and V from x's top bits
  Multiply,
  MultiplySigned,
  Divide,  // y by x, with the remainder in the upper word
  DivideSigned,
  Count,
};

// target = (old & ~mask) | ((method(x, y) >> shift) & mask), where
// x = slot x + (slot x_high << the bus's width) + constant.
struct Formula {
  Method method = Method::Copy;
  Function function = Function::X;
  Slot target = 0;
  Slot old = 0;  // a register as it was before the step; otherwise the zero slot
  Slot x = 0;
  Slot x_high = 0;
  Slot y = 0;
  std::uint8_t bits = 32;  // the function's width
  std::uint8_t shift = 0;
  bool is_joined = true;  // false only spares compiled code from reading a zero `x_high`
  std::uint32_t constant = 0;
  std::uint32_t mask = 0;

  bool operator==(const Formula&) const = default;
};

constexpr std::uint32_t low_bits(unsigned bits) { return ~0U >> (32 - bits); }

struct Computed {
  std::uint32_t result = 0;
  std::uint32_t carry = 0;  // each 0 or 1
  std::uint32_t overflow = 0;
};

[[gnu::always_inline]] constexpr Computed sum(std::uint32_t x, std::uint32_t y, bool carry,
                                              unsigned bits) {
  const std::uint64_t total =
      std::uint64_t{x & low_bits(bits)} + (y & low_bits(bits)) + (carry ? 1 : 0);
  const auto result = static_cast<std::uint32_t>(total);
  return {result, static_cast<std::uint32_t>(total >> bits),
          (((x ^ result) & (y ^ result)) >> (bits - 1)) & 1U};
}

constexpr Computed quotient(std::int64_t dividend, std::int64_t divisor) {
  if (divisor == 0) return {};
  return {static_cast<std::uint32_t>(dividend % divisor) << 16U |
          static_cast<std::uint16_t>(dividend / divisor)};
}

template <Cpu cpu>
[[gnu::always_inline]] inline Computed compute(const Formula& formula, std::uint32_t x,
                                               const std::uint32_t* values) {
  constexpr Slots slots{cpu};
  const std::uint32_t y = values[formula.y];
  const unsigned bits = formula.bits;
  // After a subtraction the 68000's carry means a borrow, and the 6510's means none.
  const auto carry_in = [&] {
    return (values[slots.status()] & (slots.is_wide() ? 16U : 1U)) != 0;
  };
  const auto difference = [&](std::uint32_t from, std::uint32_t taken, bool no_borrow)
      __attribute__((always_inline)) {
    Computed computed = sum(from, ~taken, no_borrow, bits);
    if (slots.is_wide()) computed.carry ^= 1U;
    return computed;
  };
  const auto narrow = [&]() -> std::uint64_t { return y & low_bits(bits); };
  const auto shifted_left = [&](std::uint64_t wide) {
    return Computed{static_cast<std::uint32_t>(wide),
                    static_cast<std::uint32_t>(wide >> bits) & 1U};
  };
  const auto shifted_right = [](std::uint64_t doubled) {
    return Computed{static_cast<std::uint32_t>(doubled >> 1U),
                    static_cast<std::uint32_t>(doubled) & 1U};
  };
  const auto turns = [&] { return x & (bits - 1); };

  switch (formula.function) {
    case Function::Add:
      return sum(x, y, false, bits);
    case Function::Subtract:
      return difference(y, x, true);
    case Function::SubtractFromX:
      return difference(x, y, true);
    case Function::And:
      return {x & y};
    case Function::Or:
      return {x | y};
    case Function::Xor:
      return {x ^ y};
    case Function::AddWord:
      return {x + static_cast<std::int16_t>(y)};
    case Function::SubtractWord:
      return difference(y, static_cast<std::int16_t>(x), true);
    case Function::AddInPage:
      return {(x & ~0xffU) | ((x + y) & 0xffU)};
    case Function::AddByte:
      return {x + static_cast<std::uint32_t>(sign_extended(y, 8))};
    case Function::AddWithCarry:
      return sum(x, y, carry_in(), bits);
    case Function::SubtractWithCarry:
      return difference(y, x, carry_in() != slots.is_wide());
    case Function::ShiftLeft:
      return shifted_left(narrow() << (x & 63U));
    case Function::ShiftRight:
      return shifted_right((narrow() << 1U) >> (x & 63U));
    case Function::ShiftRightSigned:
      return shifted_right((sign_extended(y, bits) * 2) >> (x & 63U));
    case Function::RotateLeft:
      return shifted_left((narrow() << turns()) | (narrow() >> (bits - turns())));
    case Function::RotateRight:
      return shifted_right(((narrow() << 1U) >> turns()) | (narrow() << (bits + 1 - turns())));
    case Function::RotateLeftThroughCarry:
      return shifted_left((narrow() << 1U) | (carry_in() ? 1U : 0U));
    case Function::RotateRightThroughCarry:
      return shifted_right(narrow() | (std::uint64_t{carry_in() ? 1U : 0U} << bits));
    case Function::TestBit:
      return {y & (1U << turns())};
    case Function::SetBit:
      return {y | (1U << turns())};
    case Function::ClearBit:
      return {y & ~(1U << turns())};
    case Function::TestMask:
      return {x & y, 0, (x >> 6U) & 1U};
    case Function::Multiply:
      return {(x & 0xffffU) * (y & 0xffffU)};
    case Function::MultiplySigned:
      return {static_cast<std::uint32_t>(sign_extended(x, 16) * sign_extended(y, 16))};
    case Function::Divide:
      return quotient(y, x & 0xffffU);
    case Function::DivideSigned:
      return quotient(sign_extended(y, 32), sign_extended(x, 16));
    default:
      return {x};
  }
}

template <Cpu cpu>
[[gnu::always_inline]] inline std::uint32_t operand_x(const Formula& formula,
                                                      const std::uint32_t* values) {
  const std::uint32_t high = formula.is_joined ? values[formula.x_high] : 0;
  return values[formula.x] + (high << Slots{cpu}.bus_bits()) + formula.constant;
}

inline std::uint32_t merged(const Formula& formula, const std::uint32_t* values,
                            std::uint32_t fresh) {
  return (values[formula.old] & ~formula.mask) | (fresh & formula.mask);
}

template <Cpu cpu>
[[gnu::always_inline]] inline std::uint32_t predict_copy(const Formula& formula,
                                                         const std::uint32_t* values) {
  return merged(formula, values, operand_x<cpu>(formula, values) >> formula.shift);
}

template <Cpu cpu>
[[gnu::always_inline]] inline std::uint32_t predict_result(const Formula& formula,
                                                           const std::uint32_t* values) {
  const Computed computed = compute<cpu>(formula, operand_x<cpu>(formula, values), values);
  return merged(formula, values, computed.result >> formula.shift);
}

template <Cpu cpu>
[[gnu::always_inline]] inline std::uint32_t predict_flags(const Formula& formula,
                                                          const std::uint32_t* values) {
  const std::uint32_t x = operand_x<cpu>(formula, values);
  const auto [result, carry, overflow] = compute<cpu>(formula, x, values);
  const unsigned unused = 32 - formula.bits;
  const std::uint32_t sign_from = formula.function == Function::TestMask ? x : result;
  const std::uint32_t negative = (sign_from << unused) >> 31U;
  const std::uint32_t zero = (result << unused) == 0 ? 1 : 0;

  return merged(formula, values,
                Slots{cpu}.is_wide() ? ((negative * 2 + zero) * 2 + overflow) * 2 + carry * 0x11
                                     : negative << 7U | overflow << 6U | zero << 1U | carry);
}

inline std::uint32_t predict_from_pc(const Formula& formula, Address pc) {
  return (pc + formula.constant) & formula.mask;
}

// For the methods that need nothing but the slots: Copy, Result and Flags.
template <Cpu cpu>
std::uint32_t predict(const Formula& formula, const std::uint32_t* values) {
  if (formula.method == Method::Copy) return predict_copy<cpu>(formula, values);
  if (formula.method == Method::Flags) return predict_flags<cpu>(formula, values);
  return predict_result<cpu>(formula, values);
}

}  // namespace latchtrace::codec
