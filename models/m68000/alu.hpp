#pragma once

// The 68000's arithmetic. `Size` is in bytes, operands have no bits above it, and each function
// updates the condition flags in `status`.

#include "isa/instruction.hpp"
#include "isa/m68000_opcode.hpp"

namespace latchtrace::m68000 {

template <unsigned Size>
inline constexpr std::uint32_t size_mask = ~0U >> (32 - 8 * Size);

template <unsigned Size>
constexpr std::uint32_t top_bit(std::uint64_t value) {
  return (value >> (8 * Size - 1)) & 1U;
}

template <unsigned Size>
constexpr std::int32_t as_signed(std::uint32_t value) {
  constexpr unsigned spare = 32 - 8 * Size;
  return static_cast<std::int32_t>(value << spare) >> spare;
}

inline constexpr std::uint32_t nzvc = isa::Negative | isa::Zero | isa::Overflow | isa::Carry;
inline constexpr std::uint32_t xnzvc = isa::Extend | nzvc;

constexpr void set_flags(std::uint32_t& status, std::uint32_t changed, std::uint32_t flags) {
  status = (status & ~changed) | (flags & changed);
}

constexpr std::uint32_t extend_of(std::uint32_t status) { return (status / isa::Extend) & 1U; }

constexpr std::uint32_t carry_flags(std::uint32_t carry) {
  return carry * (isa::Carry | isa::Extend);
}

template <unsigned Size>
constexpr std::uint32_t sign_flags(std::uint32_t value) {
  return top_bit<Size>(value) * isa::Negative + (value == 0 ? 1U : 0U) * isa::Zero;
}

template <unsigned Size>
constexpr std::uint32_t tested(std::uint32_t& status, std::uint32_t value) {
  set_flags(status, nzvc, sign_flags<Size>(value));
  return value;
}

struct Sum {
  std::uint32_t value;
  std::uint32_t flags;
};

template <unsigned Size>
constexpr Sum sum_with_flags(std::uint64_t wide, std::uint32_t overflow) {
  const std::uint32_t value = wide & size_mask<Size>;
  return {value, sign_flags<Size>(value) | (overflow * isa::Overflow) |
                     carry_flags(top_bit<Size>(wide >> 1U))};
}

template <unsigned Size>
constexpr Sum add(std::uint64_t left, std::uint64_t right, std::uint32_t carry = 0) {
  const std::uint64_t wide = left + right + carry;
  return sum_with_flags<Size>(wide, top_bit<Size>((left ^ wide) & (right ^ wide)));
}

template <unsigned Size>
constexpr Sum subtract(std::uint64_t left, std::uint64_t right, std::uint32_t borrow = 0) {
  const std::uint64_t wide = left - right - borrow;
  return sum_with_flags<Size>(wide, top_bit<Size>((left ^ right) & (left ^ wide)));
}

// The decimal operations correct the binary result by 6 in each digit that carried. N and V,
// which the manual leaves undefined, describe that correction.
constexpr Sum add_decimal(std::uint32_t left, std::uint32_t right, std::uint32_t carry) {
  const std::uint32_t binary = left + right + carry;
  const bool low_carries = (left & 15U) + (right & 15U) + carry > 9;
  const bool high_carries = binary > 0x99;
  const std::uint32_t value = (binary + (low_carries ? 6 : 0) + (high_carries ? 0x60 : 0)) & 0xffU;
  return sum_with_flags<1>(value | (high_carries ? 0x100U : 0U), top_bit<1>(~binary & value));
}

constexpr Sum subtract_decimal(std::uint32_t left, std::uint32_t right, std::uint32_t borrow) {
  const std::uint32_t binary = left - right - borrow;
  const bool low_borrows = (left & 15U) < (right & 15U) + borrow;
  const bool high_borrows = left < right + borrow;
  const std::uint32_t wide = binary - (low_borrows ? 6 : 0) - (high_borrows ? 0x60 : 0);
  return sum_with_flags<1>((wide & 0xffU) | (wide > 0xff ? 0x100U : 0U),
                           top_bit<1>(binary & ~wide));
}

constexpr std::uint32_t commit(std::uint32_t& status, Sum sum) {
  set_flags(status, xnzvc, sum.flags);
  return sum.value;
}

// In a sum of several parts, Z can only be cleared.
constexpr std::uint32_t commit_part(std::uint32_t& status, Sum sum) {
  set_flags(status, xnzvc, sum.flags & (status | ~std::uint32_t{isa::Zero}));
  return sum.value;
}

// The new destination. An operation with one operand ignores `source`.
template <Operation Op, unsigned Size>
constexpr std::uint32_t compute(std::uint32_t& status, std::uint32_t destination,
                                [[maybe_unused]] std::uint32_t source) {
  using enum Operation;
  [[maybe_unused]] const std::uint32_t x = extend_of(status);
  if constexpr (Op == Add) return commit(status, add<Size>(destination, source));
  if constexpr (Op == Sub) return commit(status, subtract<Size>(destination, source));
  if constexpr (Op == Neg) return commit(status, subtract<Size>(0, destination));
  if constexpr (Op == Addx) return commit_part(status, add<Size>(destination, source, x));
  if constexpr (Op == Subx) return commit_part(status, subtract<Size>(destination, source, x));
  if constexpr (Op == Negx) return commit_part(status, subtract<Size>(0, destination, x));
  if constexpr (Op == Abcd) return commit_part(status, add_decimal(destination, source, x));
  if constexpr (Op == Sbcd) return commit_part(status, subtract_decimal(destination, source, x));
  if constexpr (Op == Nbcd) return commit_part(status, subtract_decimal(0, destination, x));
  if constexpr (Op == And) return tested<Size>(status, destination & source);
  if constexpr (Op == Or) return tested<Size>(status, destination | source);
  if constexpr (Op == Eor) return tested<Size>(status, destination ^ source);
  if constexpr (Op == Not) return tested<Size>(status, destination ^ size_mask<Size>);
  if constexpr (Op == Clr) return tested<Size>(status, 0);
}

template <unsigned Size>
constexpr void compare(std::uint32_t& status, std::uint32_t destination, std::uint32_t source) {
  set_flags(status, nzvc, subtract<Size>(destination, source).flags);
}

// Within the lowest `bits` bits; `count` is at most `bits`.
constexpr std::uint64_t rotated_left(std::uint64_t value, unsigned count, unsigned bits) {
  return ((value << count) | (value >> (bits - count))) & ((std::uint64_t{1} << bits) - 1);
}

// `count` is 1 to 63.
template <Operation Op, unsigned Size>
constexpr Sum shifted(std::uint64_t value, unsigned count, std::uint64_t extend) {
  using enum Operation;
  constexpr unsigned bits = 8 * Size;
  const auto with_carry = [](std::uint64_t result, std::uint64_t carry) {
    return sum_with_flags<Size>((result & size_mask<Size>) | ((carry & 1U) << bits), 0);
  };
  if constexpr (Op == Asl) {
    const std::uint64_t wide = value << count;
    const std::int64_t undone = std::int64_t{as_signed<Size>(wide)} >> count;
    return sum_with_flags<Size>(wide, undone != as_signed<Size>(value) ? 1 : 0);
  } else if constexpr (Op == Lsl) {
    return sum_with_flags<Size>(value << count, 0);
  } else if constexpr (Op == Asr) {
    const std::int64_t wide = as_signed<Size>(value);
    return with_carry(wide >> count, wide >> (count - 1));
  } else if constexpr (Op == Lsr) {
    return with_carry(value >> count, value >> (count - 1));
  } else if constexpr (Op == Rol) {
    const std::uint64_t result = rotated_left(value, count % bits, bits);
    return with_carry(result, result);
  } else if constexpr (Op == Ror) {
    const std::uint64_t result = rotated_left(value, bits - count % bits, bits);
    return with_carry(result, top_bit<Size>(result));
  } else {
    const unsigned turns = count % (bits + 1);
    const unsigned left = Op == Roxl ? turns : bits + 1 - turns;
    return sum_with_flags<Size>(rotated_left(value | (extend << bits), left, bits + 1), 0);
  }
}

template <Operation Op, unsigned Size>
constexpr std::uint32_t shift(std::uint32_t& status, std::uint32_t value, unsigned count) {
  using enum Operation;
  if (count == 0 && Op != Roxl && Op != Roxr) return tested<Size>(status, value);
  const Sum result = shifted<Op, Size>(value, count, extend_of(status));
  set_flags(status, Op == Rol || Op == Ror ? nzvc : xnzvc, result.flags);
  return result.value;
}

struct Quotient {
  std::uint32_t value;  // the remainder above the quotient; the dividend after an overflow
  unsigned clocks;      // spent inside the CPU
};

// The divisor is not zero.
Quotient divide_unsigned(std::uint32_t& status, std::uint32_t dividend, std::uint16_t divisor);
Quotient divide_signed(std::uint32_t& status, std::uint32_t dividend, std::uint16_t divisor);

}  // namespace latchtrace::m68000
