#pragma once

// Instructions that move data or addresses.

#include <bit>

#include "models/m68000/addressing.hpp"

namespace latchtrace::m68000 {

// MOVE.L sets the flags in two steps. Which of them an address error finds done depends on the
// addressing modes.
inline void leave_flags_of_failed_long_move(std::uint32_t& status, const Opcode& opcode,
                                            std::uint32_t value) {
  const Mode to = opcode.destination.mode;
  const bool is_plain = to == Mode::Indirect || to == Mode::PostIncrement;
  if (opcode.source.is_memory()) {
    if (is_plain || to == Mode::AbsoluteLong) {
      tested<2>(status, value & size_mask<2>);
    } else {
      tested<4>(status, value);
    }
  } else if (to == Mode::Displacement || to == Mode::Indexed) {
    set_flags(status, isa::Negative | isa::Zero, sign_flags<2>(value >> 16U));
  } else if (!is_plain) {
    tested<4>(status, value);
  }
}

template <unsigned Size, class Cpu>
void check_move_target(Cpu& cpu, const Opcode& opcode, std::uint32_t value, Address address,
                       std::uint32_t pc_if_odd) {
  if (Size == 4 && address % 2 != 0) [[unlikely]] {
    leave_flags_of_failed_long_move(cpu.flags(), opcode, value);
  } else {
    tested<Size>(cpu.flags(), value);
  }
  cpu.template require_even<Size>({address, pc_if_odd, Direction::Write});
}

template <unsigned Size, class Cpu>
void move_down(Cpu& cpu, const Opcode& opcode, std::uint32_t value) {
  const Field to = opcode.destination;
  const Address address = cpu[to] - step_of<Size>(to);
  cpu.prefetch();
  if (Size < 4) {
    cpu[to] = address;
    cpu.current_opcode = cpu.opcode;
  }
  check_move_target<Size>(cpu, opcode, value, Size == 4 ? address + 2 : address,
                          cpu.prefetch_address());
  cpu[to] = address;
  cpu.template write_low_first<Size>(address, value);
}

// These forms look at the interrupt pins one bus cycle earlier than the rest.
template <unsigned Size>
constexpr bool samples_in_last_write(const Opcode& opcode) {
  return opcode.destination.mode == Mode::PostIncrement ||
         (Size == 4 && !opcode.source.is_memory() && !is_absolute(opcode.destination));
}

template <unsigned Size, class Cpu>
void move_to_memory(Cpu& cpu, const Opcode& opcode, std::uint32_t value) {
  const Field to = opcode.destination;
  if (to.mode == Mode::PreDecrement) return move_down<Size>(cpu, opcode, value);
  // After a read from memory, the write comes before an absolute address has left the queue.
  const bool writes_early = to.mode == Mode::AbsoluteLong && opcode.source.is_memory();
  const Address address = writes_early ? extended_address(cpu, to) : base_address(cpu, to);
  check_move_target<Size>(cpu, opcode, value, address,
                          cpu.prefetch_address() + (to.mode < Mode::Displacement ? 2 : 0));
  if (to.mode == Mode::PostIncrement) cpu[to] += step_of<Size>(to);
  if (samples_in_last_write<Size>(opcode)) {
    if (Size == 4) cpu.template write<2>(address, value >> 16U);
    cpu.sample_interrupts();
    cpu.template write<std::min(Size, 2U)>(Size == 4 ? address + 2 : address, value);
    return cpu.prefetch_without_sampling();
  }
  cpu.template write<Size>(address, value);
  if (writes_early) cpu.next_word();
  cpu.prefetch();
}

template <unsigned Size, class Cpu>
void move(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t value = read_operand<Size>(cpu, opcode.source);
  if (!opcode.destination.is_register()) return move_to_memory<Size>(cpu, opcode, value);
  store<Size>(cpu[opcode.destination], tested<Size>(cpu.flags(), value));
  cpu.prefetch();
}

template <unsigned Size, class Cpu>
void move_address(Cpu& cpu, const Opcode& opcode) {
  cpu[opcode.destination] = as_signed<Size>(read_operand<Size>(cpu, opcode.source));
  cpu.prefetch();
}

// The CPU reads one word more than it needs.
template <unsigned Size, class Cpu>
void load_multiple(Cpu& cpu, const Opcode& opcode) {
  const Field from = opcode.source;
  unsigned list = cpu.next_word();
  Address address = base_address(cpu, from);
  cpu.template require_even<Size>(
      {address, cpu.prefetch_address() + 2, Direction::Read, space_of(from)});
  for (; list != 0; list &= list - 1, address += Size) {
    cpu.registers[std::countr_zero(list)] = as_signed<Size>(cpu.template read<Size>(address));
  }
  cpu.template read<2>(address, AccessKind::DummyRead);
  if (from.mode == Mode::PostIncrement) cpu[from] = address;
  cpu.prefetch();
}

template <unsigned Size, class Cpu>
void store_multiple(Cpu& cpu, const Opcode& opcode) {
  const Field to = opcode.destination;
  const bool descends = to.mode == Mode::PreDecrement;
  unsigned list = cpu.next_word();
  Address address = base_address(cpu, to);
  if (list != 0) {
    cpu.template require_even<Size>(
        {descends ? address - 2 : address, cpu.prefetch_address() + 2, Direction::Write});
  }
  for (; list != 0; list &= list - 1) {
    const unsigned bit = std::countr_zero(list);
    if (descends) {
      address -= Size;
      cpu.template write_low_first<Size>(address, cpu.registers[m68000_register::Sp - bit]);
    } else {
      cpu.template write<Size>(std::exchange(address, address + Size), cpu.registers[bit]);
    }
  }
  if (descends) cpu[to] = address;
  cpu.prefetch();
}

template <unsigned Size, class Cpu>
void move_peripheral(Cpu& cpu, const Opcode& opcode) {
  const bool loads = opcode.destination.is_register();
  const Address address = base_address(cpu, loads ? opcode.source : opcode.destination);
  std::uint32_t value = 0;
  for (unsigned byte = 0; byte < Size; ++byte) {
    if (loads) {
      value = (value << 8U) | cpu.template read<1>(address + 2 * byte);
    } else {
      cpu.template write<1>(address + 2 * byte, cpu[opcode.source] >> (8 * (Size - 1 - byte)));
    }
  }
  if (loads) store<Size>(cpu[opcode.destination], value);
  cpu.prefetch();
}

template <class Cpu>
Address loaded_address(Cpu& cpu, Field field) {
  const Address address = base_address(cpu, field);
  if (is_indexed(field)) cpu.idle(2);
  return address;
}

template <class Cpu>
void load_address(Cpu& cpu, const Opcode& opcode) {
  cpu[opcode.destination] = loaded_address(cpu, opcode.source);
  cpu.prefetch();
}

template <class Cpu>
void push_address(Cpu& cpu, const Opcode& opcode) {
  const Address address = loaded_address(cpu, opcode.source);
  if (!is_absolute(opcode.source)) cpu.prefetch();
  cpu.push(address);
  if (is_absolute(opcode.source)) cpu.prefetch();
}

template <class Cpu>
void exchange(Cpu& cpu, const Opcode& opcode) {
  std::swap(cpu[opcode.source], cpu[opcode.destination]);
  cpu.prefetch();
  cpu.idle(2);
}

template <class Cpu>
void link(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t displacement = sign_extended(cpu.next_word());
  cpu.sample_interrupts(0);
  cpu.push(cpu[opcode.source]);
  cpu[opcode.source] = cpu.sp();
  cpu.sp() += displacement;
  cpu.prefetch_without_sampling();
}

template <class Cpu>
void unlink(Cpu& cpu, const Opcode& opcode) {
  const Address frame = cpu[opcode.destination];
  cpu.template require_even<4>({frame, cpu.prefetch_address() + 2, Direction::Read});
  cpu.sp() = frame;
  cpu[opcode.destination] = cpu.template pop<4>();
  cpu.prefetch();
}

}  // namespace latchtrace::m68000
