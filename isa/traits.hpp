#pragma once

// What follows from an instruction alone.

#include <algorithm>
#include <optional>

#include "isa/instruction.hpp"
#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::isa {

// It is always the same place in memory.
constexpr bool is_fixed(const Operand& operand) {
  return operand.kind == Operand::Kind::Memory && operand.base == Operand::no_register &&
         operand.index == Operand::no_register && !operand.through_pointer;
}

// Of a branch, or of a jump or call that always goes to the same place.
constexpr std::optional<Address> fixed_target(const Instruction& instruction) {
  const Flow flow = instruction.flow;
  const bool has_target = flow == Flow::Branch || flow == Flow::Jump || flow == Flow::Call;
  if (!has_target || !is_fixed(instruction.destination)) return std::nullopt;
  return instruction.destination.value;
}

// Whether its destination is memory that it writes, and does not only test or jump to.
constexpr bool stores(const Instruction& instruction) {
  using enum Action;
  const Action action = instruction.action;
  return instruction.destination.kind == Operand::Kind::Memory && action != None &&
         action != Compare && action != Test && action != TestMask && action != TestBit;
}

// Whether it stores without using anything that it reads. A 68000's CLR, Scc and MOVE from SR read
// their destination all the same.
constexpr bool only_stores(const Instruction& instruction) {
  const bool sets_by_condition = instruction.condition != 0 || instruction.mnemonic == "sf";
  return stores(instruction) && instruction.source.kind != Operand::Kind::Memory &&
         (instruction.action == Action::Move || sets_by_condition);
}

// Whether it can change more of the status register than the condition flags.
constexpr bool sets_status(const Instruction& instruction, const CpuLayout& cpu) {
  const Operand& destination = instruction.destination;
  return instruction.flow >= Flow::InterruptReturn || instruction.action == Action::SetFlags ||
         (destination.kind == Operand::Kind::Register && destination.base == cpu.status);
}

// Where a memory operand lies, given a row of registers of which those in `known` are. Nothing if
// they do not settle it, or if it goes through a pointer. An index counts as a word.
constexpr std::optional<Address> address_of(const Operand& operand, const Instruction& instruction,
                                            Cpu cpu, const std::uint32_t* registers,
                                            std::uint32_t known) {
  if (operand.through_pointer) return std::nullopt;
  Address address = operand.value;
  if (operand.base != Operand::no_register) {
    if ((known >> operand.base & 1U) == 0) return std::nullopt;
    address += registers[operand.base];
  }
  if (operand.index != Operand::no_register) {
    if ((known >> operand.index & 1U) == 0) return std::nullopt;
    address += static_cast<std::int16_t>(registers[operand.index]);
  }
  switch (cpu) {
    case Cpu::Mos6510:
      if (operand.base_step == 0) return address & (instruction.length == 2 ? 0xffU : 0xffffU);
      return mos6510_layout.stack_base + ((address + (operand.base_step > 0 ? 1 : 0)) & 0xffU);
    case Cpu::M68000:
      // The stack pointer stays even.
      if (operand.base_step < 0)
        address -=
            instruction.size == 1 && operand.base == m68000_register::Sp ? 2 : instruction.size;
      return address & m68000_layout.address_mask;
  }
  return std::nullopt;
}

// Whether it reads memory, changes the value and writes it back.
constexpr bool modifies(mos6510::Operation operation) {
  using enum mos6510::Operation;
  return std::ranges::count(std::array{Asl, Lsr, Rol, Ror, Inc, Dec, Slo, Sre, Rla, Rra, Isc, Dcp},
                            operation) != 0;
}

}  // namespace latchtrace::isa
