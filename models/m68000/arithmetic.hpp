#pragma once

// Instructions that compute.

#include <bit>

#include "models/m68000/addressing.hpp"

namespace latchtrace::m68000 {

// The ALU has 16 bits. A read from memory hides half of the time for a longword's upper word.
template <unsigned Size>
constexpr unsigned clocks_for_upper_word(Field source) {
  return Size == 4 && source.is_memory() ? 2 : 4;
}

template <Operation Op, unsigned Size, class Cpu>
void binary(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t source = read_operand<Size>(cpu, opcode.source);
  modify<Size>(cpu, opcode.destination, Size == 4 ? clocks_for_upper_word<4>(opcode.source) : 0,
               [&](std::uint32_t value) { return compute<Op, Size>(cpu.flags(), value, source); });
}

// Even CLR reads its operand first.
template <Operation Op, unsigned Size, class Cpu>
void unary(Cpu& cpu, const Opcode& opcode) {
  modify<Size>(
      cpu, opcode.destination, Size == 4 || Op == Operation::Nbcd ? 2 : 0,
      [&](std::uint32_t value) { return compute<Op, Size>(cpu.flags(), value, 0); },
      Op == Operation::Clr ? AccessKind::DummyRead : AccessKind::Read);
}

template <Operation Op, unsigned Size, class Cpu>
void address_arithmetic(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t source = as_signed<Size>(read_operand<Size>(cpu, opcode.source));
  std::uint32_t& destination = cpu[opcode.destination];
  if (Op == Operation::AddAddress) destination += source;
  if (Op == Operation::SubAddress) destination -= source;
  if (Op == Operation::CmpAddress) compare<4>(cpu.flags(), destination, source);
  cpu.prefetch();
  cpu.idle(Op == Operation::CmpAddress ? 2 : clocks_for_upper_word<Size>(opcode.source));
}

template <unsigned Size, class Cpu>
void compare_operands(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t source = read_operand<Size>(cpu, opcode.source);
  const std::uint32_t destination = read_operand<Size>(cpu, opcode.destination);
  compare<Size>(cpu.flags(), destination, source);
  cpu.prefetch();
  if (Size == 4 && opcode.destination.is_register()) cpu.idle(2);
}

template <unsigned Size, class Cpu>
void compare_memory(Cpu& cpu, const Opcode& opcode) {
  const auto read_upwards = [&](Field field, unsigned step_if_odd) {
    const Address address = cpu[field];
    cpu[field] += Size > 1 && address % 2 != 0 ? step_if_odd : step_of<Size>(field);
    cpu.template require_even<Size>({address, cpu.prefetch_address() + 2, Direction::Read});
    return cpu.template read<Size>(address);
  };
  const std::uint32_t source = read_upwards(opcode.source, 2);
  const std::uint32_t destination = read_upwards(opcode.destination, 0);
  compare<Size>(cpu.flags(), destination, source);
  cpu.prefetch();
}

template <unsigned Size, class Cpu>
void test(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t value = read_operand<Size>(cpu, opcode.destination);
  tested<Size>(cpu.flags(), value);
  cpu.prefetch();
}

// A longword's lower half is read first.
template <unsigned Size, class Cpu>
std::uint32_t read_downwards(Cpu& cpu, Field field) {
  const Address address = cpu[field] - step_of<Size>(field);
  const std::uint32_t pc_if_odd = cpu.prefetch_address() + 2;
  if constexpr (Size == 4) {
    cpu.template require_even<4>({address + 2, pc_if_odd, Direction::Read});
    cpu[field] = address;
    const std::uint32_t low = cpu.template read<2>(address + 2);
    return (cpu.template read<2>(address) << 16U) | low;
  } else {
    cpu[field] = address;
    cpu.template require_even<Size>({address, pc_if_odd, Direction::Read});
    return cpu.template read<Size>(address);
  }
}

// ADDX, SUBX, ABCD and SBCD.
template <Operation Op, unsigned Size, class Cpu>
void with_extend(Cpu& cpu, const Opcode& opcode) {
  if (opcode.destination.is_register()) {
    binary<Op, Size>(cpu, opcode);
    if (Op == Operation::Abcd || Op == Operation::Sbcd) cpu.idle(2);
    return;
  }
  cpu.idle(2);
  const std::uint32_t source = read_downwards<Size>(cpu, opcode.source);
  const std::uint32_t destination = read_downwards<Size>(cpu, opcode.destination);
  const std::uint32_t result = compute<Op, Size>(cpu.flags(), destination, source);
  const Address address = cpu[opcode.destination];
  if (Size == 4) cpu.template write<2>(address + 2, result);
  cpu.prefetch();
  cpu.template write<std::min(Size, 2U)>(address, Size == 4 ? result >> 16U : result);
}

template <Operation Op, unsigned Size, class Cpu>
void shift_operand(Cpu& cpu, const Opcode& opcode) {
  unsigned count = 1;
  if (opcode.source.mode == Mode::Quick) count = opcode.source.value;
  if (opcode.source.is_register()) count = cpu[opcode.source] % 64;
  modify<Size>(cpu, opcode.destination, (Size == 4 ? 4 : 2) + 2 * count,
               [&](std::uint32_t value) { return shift<Op, Size>(cpu.flags(), value, count); });
}

template <Operation Op, unsigned Size, class Cpu>
void bit_operation(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t bit = 1U << (read_operand<1>(cpu, opcode.source) % (8 * Size));
  const auto change = [&](std::uint32_t value) {
    set_flags(cpu.flags(), isa::Zero, (value & bit) == 0 ? isa::Zero : 0);
    if (Op == Operation::Bchg) return value ^ bit;
    return Op == Operation::Bset ? value | bit : value & ~bit;
  };
  if constexpr (Op == Operation::Btst) {
    change(read_operand<Size>(cpu, opcode.destination));
    cpu.prefetch();
    if (!opcode.destination.is_memory()) cpu.idle(2);
  } else {
    const unsigned clocks = (Op == Operation::Bclr ? 4 : 2) + (bit > size_mask<2> ? 2 : 0);
    modify<Size>(cpu, opcode.destination, clocks, change);
  }
}

template <class Cpu>
void test_and_set(Cpu& cpu, const Opcode& opcode) {
  constexpr std::uint32_t flag = 0x80;
  if (opcode.destination.is_register()) {
    tested<1>(cpu.flags(), cpu[opcode.destination] & size_mask<1>);
    cpu[opcode.destination] |= flag;
  } else {
    const MemoryOperand operand = read_memory<1>(cpu, opcode.destination);
    cpu.idle(2);
    cpu.template write<1>(operand.address, tested<1>(cpu.flags(), operand.value) | flag);
  }
  cpu.prefetch();
}

template <class Cpu>
void swap_halves(Cpu& cpu, const Opcode& opcode) {
  cpu[opcode.destination] = tested<4>(cpu.flags(), std::rotl(cpu[opcode.destination], 16));
  cpu.prefetch();
}

template <unsigned Size, class Cpu>
void extend_sign(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t value = as_signed<Size / 2>(cpu[opcode.destination]) & size_mask<Size>;
  store<Size>(cpu[opcode.destination], tested<Size>(cpu.flags(), value));
  cpu.prefetch();
}

// Each addition costs 2 clocks: one for every set bit of the source, or, when it is signed, for
// every change from one bit to the next.
template <Operation Op, class Cpu>
void multiply(Cpu& cpu, const Opcode& opcode) {
  constexpr bool is_signed = Op == Operation::Muls;
  const std::uint32_t source = read_operand<2>(cpu, opcode.source);
  std::uint32_t& destination = cpu[opcode.destination];
  const std::uint32_t product = is_signed ? sign_extended(source) * sign_extended(destination)
                                          : source * (destination & size_mask<2>);
  destination = tested<4>(cpu.flags(), product);
  const std::uint16_t additions = is_signed ? source ^ (source << 1U) : source;
  cpu.prefetch();
  cpu.idle(34 + 2 * std::popcount(additions));
}

template <Operation Op, class Cpu>
void divide(Cpu& cpu, const Opcode& opcode) {
  constexpr bool is_signed = Op == Operation::Divs;
  const std::uint32_t divisor = read_operand<2>(cpu, opcode.source);
  std::uint32_t& dividend = cpu[opcode.destination];
  if (divisor == 0) {
    tested<2>(cpu.flags(), is_signed ? 0 : dividend >> 16U);
    cpu.idle(8);
    return cpu.take_exception(vectors::DivideByZero, cpu.prefetch_address());
  }
  const Quotient quotient =
      (is_signed ? divide_signed : divide_unsigned)(cpu.flags(), dividend, divisor);
  dividend = quotient.value;
  cpu.idle(quotient.clocks);
  cpu.prefetch();
}

}  // namespace latchtrace::m68000
