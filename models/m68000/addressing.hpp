#pragma once

// Effective addresses, with the clocks and fetches that each mode costs.

#include "models/m68000/alu.hpp"
#include "models/m68000/sequencer.hpp"

namespace latchtrace::m68000 {

// The stack pointer stays even.
template <unsigned Size>
constexpr std::uint32_t step_of(Field field) {
  return Size == 1 && field.value == m68000_register::Sp ? 2 : Size;
}

constexpr bool is_indexed(Field field) {
  return field.mode == Mode::Indexed || field.mode == Mode::PcIndexed;
}

constexpr bool is_absolute(Field field) {
  return field.mode == Mode::AbsoluteShort || field.mode == Mode::AbsoluteLong;
}

constexpr AddressSpace space_of(Field field) {
  return field.mode >= Mode::PcDisplacement ? AddressSpace::Program : AddressSpace::Data;
}

inline std::uint32_t index_offset(const State& cpu, IndexWord word) {
  const std::uint32_t index = cpu.registers[word.index_register()];
  return word.displacement() + (word.is_long() ? index : sign_extended(index));
}

// For a mode with extension words. The last of them stays in the queue, as a jump leaves it.
template <class Cpu>
Address extended_address(Cpu& cpu, Field field) {
  const std::uint16_t word = cpu.prefetched;
  switch (field.mode) {
    case Mode::Displacement:
      return cpu[field] + sign_extended(word);
    case Mode::PcDisplacement:
      return cpu.prefetch_address() + sign_extended(word);
    case Mode::Indexed:
      return cpu[field] + index_offset(cpu, {word});
    case Mode::PcIndexed:
      return cpu.prefetch_address() + index_offset(cpu, {word});
    case Mode::AbsoluteShort:
      return sign_extended(word);
    default:
      cpu.next_word();
      return (std::uint32_t{word} << 16U) | cpu.prefetched;
  }
}

// Takes the extension words, and changes no register.
template <class Cpu>
Address base_address(Cpu& cpu, Field field) {
  if (field.mode < Mode::Displacement) return cpu[field];
  if (field.mode == Mode::AbsoluteLong) return cpu.next_long();
  if (is_indexed(field)) cpu.idle(2);
  const Address address = extended_address(cpu, field);
  cpu.next_word();
  return address;
}

struct MemoryOperand {
  Address address;
  std::uint32_t value;
};

template <unsigned Size, Mode Known, class Cpu>
[[gnu::flatten]] MemoryOperand read_memory_by(Cpu& cpu, std::uint8_t number, AccessKind kind) {
  const Field field{Known, number};
  Address address = 0;
  std::uint32_t pc_if_odd = cpu.prefetch_address();
  if (field.mode == Mode::PreDecrement) {
    cpu.idle(2);
    address = cpu[field] -= step_of<Size>(field);
    if (Size == 2) pc_if_odd += 2;
  } else if (field.mode == Mode::PostIncrement) {
    address = cpu[field];
    if (Size < 4 || address % 2 == 0) cpu[field] += step_of<Size>(field);
  } else {
    address = base_address(cpu, field);
    if (is_absolute(field)) pc_if_odd = cpu.prefetch_address();
  }
  cpu.template require_even<Size>({address, pc_if_odd, Direction::Read, space_of(field)});
  return {address, cpu.template read<Size>(address, kind)};
}

template <unsigned Size, class Cpu>
MemoryOperand read_memory(Cpu& cpu, Field field, AccessKind kind = AccessKind::Read) {
  using enum Mode;
  static constexpr std::array readers{
      read_memory_by<Size, Indirect, Cpu>,     read_memory_by<Size, PostIncrement, Cpu>,
      read_memory_by<Size, PreDecrement, Cpu>, read_memory_by<Size, Displacement, Cpu>,
      read_memory_by<Size, Indexed, Cpu>,      read_memory_by<Size, AbsoluteShort, Cpu>,
      read_memory_by<Size, AbsoluteLong, Cpu>, read_memory_by<Size, PcDisplacement, Cpu>,
      read_memory_by<Size, PcIndexed, Cpu>};
  const auto index = static_cast<std::size_t>(field.mode) - static_cast<std::size_t>(Indirect);
  return readers[index](cpu, field.value, kind);
}

template <unsigned Size, class Cpu>
[[gnu::always_inline]] inline std::uint32_t read_operand(Cpu& cpu, Field field) {
  if (field.is_register()) return cpu[field] & size_mask<Size>;
  if (field.mode == Mode::Quick) return field.number();
  if (field.mode != Mode::Immediate) return read_memory<Size>(cpu, field).value;
  return Size == 4 ? cpu.next_long() : cpu.next_word() & size_mask<Size>;
}

template <unsigned Size>
constexpr void store(std::uint32_t& data_register, std::uint32_t value) {
  data_register = (data_register & ~size_mask<Size>) | value;
}

// Replaces the operand by change(operand). The write to memory follows the prefetch.
template <unsigned Size, class Cpu, class Change>
[[gnu::always_inline]] inline void modify(Cpu& cpu, Field field, unsigned clocks_for_register,
                                          Change change, AccessKind kind = AccessKind::Read) {
  if (field.is_register()) {
    store<Size>(cpu[field], change(cpu[field] & size_mask<Size>));
    cpu.prefetch();
    cpu.idle(clocks_for_register);
  } else {
    const MemoryOperand operand = read_memory<Size>(cpu, field, kind);
    const std::uint32_t result = change(operand.value);
    cpu.prefetch();
    cpu.template write_low_first<Size>(operand.address, result);
  }
}

}  // namespace latchtrace::m68000
