#pragma once

// Which registers and stack slots an instruction affects.

#include <bit>
#include <span>
#include <vector>

#include "analysis/operands.hpp"

namespace latchtrace {

constexpr bool is_memory(const isa::Operand& operand) {
  return operand.kind == isa::Operand::Kind::Memory;
}

constexpr bool is_register(const isa::Operand& operand) {
  return operand.kind == isa::Operand::Kind::Register;
}

// A memory operand whose address is in the instruction.
constexpr bool is_absolute(const isa::Operand& operand) {
  return is_memory(operand) && operand.base == isa::Operand::no_register;
}

struct ListItem {
  std::uint8_t number;  // of the register
  Datum datum;
};

inline bool moves_list(const isa::Instruction& instruction) {
  return instruction.source.kind == isa::Operand::Kind::RegisterList ||
         instruction.destination.kind == isa::Operand::Kind::RegisterList;
}

// What a MOVEM moved, in the order of its accesses.
inline std::vector<ListItem> list_items(const isa::Instruction& instruction,
                                        std::span<const Access> accesses) {
  const bool stores = is_memory(instruction.destination);
  const bool descends = instruction.destination.base_step < 0;
  std::uint32_t left = stores ? instruction.source.value : instruction.destination.value;
  std::vector<ListItem> items;
  for (const Access access : accesses) {
    if (access.kind() != (stores ? AccessKind::Write : AccessKind::Read)) continue;
    if (items.empty() || items.back().datum.size >= instruction.size) {
      if (left == 0) break;
      const unsigned number = descends ? std::bit_width(left) - 1 : std::countr_zero(left);
      left &= ~(1U << number);
      items.push_back({static_cast<std::uint8_t>(number)});
    }
    items.back().datum.append(access);
  }
  return items;
}

inline bool pushes(const isa::Instruction& instruction, const CpuLayout& cpu) {
  return instruction.destination.base == cpu.stack_pointer && instruction.destination.base_step < 0;
}

inline bool pulls(const isa::Instruction& instruction, const CpuLayout& cpu) {
  return instruction.source.base == cpu.stack_pointer && instruction.source.base_step > 0;
}

// Those that get a result, as opposed to an address register's step.
inline std::uint32_t result_registers(const isa::Instruction& instruction) {
  std::uint32_t registers = instruction.registers_written;
  if (is_memory(instruction.source) && instruction.source.base_step != 0) {
    registers &= ~(1U << instruction.source.base);
  }
  if (is_memory(instruction.destination) && instruction.destination.base_step != 0) {
    registers &= ~(1U << instruction.destination.base);
  } else if (is_register(instruction.destination)) {
    registers |= instruction.registers_written & (1U << instruction.destination.base);
  }
  return registers;
}

}  // namespace latchtrace
