#pragma once

// Which registers and stack slots an instruction affects.

#include <bit>

#include "diff/match/cursor.hpp"

namespace latchtrace::align {

struct ListItem {
  std::uint8_t number;  // of the register
  Datum datum;
};

inline bool moves_list(const isa::Instruction& instruction) {
  return instruction.source.kind == isa::Operand::Kind::RegisterList ||
         instruction.destination.kind == isa::Operand::Kind::RegisterList;
}

// What a MOVEM moved, in the order of its accesses.
inline std::vector<ListItem> list_items(const Cursor& cursor) {
  const isa::Instruction& instruction = cursor.site().instruction;
  const bool stores = is_memory(instruction.destination);
  const bool descends = instruction.destination.base_step < 0;
  std::uint32_t left = stores ? instruction.source.value : instruction.destination.value;
  std::vector<ListItem> items;
  for (const Access access : cursor.accesses()) {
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

inline void label_registers(std::span<Origin> labels, std::uint32_t registers, Origin origin) {
  for (; registers != 0; registers &= registers - 1) labels[std::countr_zero(registers)] = origin;
}

}  // namespace latchtrace::align
