#pragma once

// The bus cycles of each 6510 instruction, as the data sheet lists them.

#include <cstdint>
#include <vector>

#include "importer/steps/observation.hpp"

namespace latchtrace::logs {

enum class BusRole : std::uint8_t {
  Opcode,
  OperandLow,
  OperandHigh,
  IdleAtPc,      // an interrupt's first two cycles
  IdleAtNext,    // reads the byte after the instruction
  IdleAtStack,   // while the stack pointer steps
  IdleAtBase,    // while an index is added in the zero page
  IdleAtReturn,  // while RTS adds one
  Fixup,         // reads before the carry has reached the address's upper byte
  FixupIfCrossed,
  IdleIfTaken,
  Pointer,
  Vector,
  Push,
  Pull,
  Load,
  IdleLoad,   // of a NOP
  WriteBack,  // of the old value, in a read-modify-write
  Store,
};

using BusPlan = std::vector<BusRole>;

const BusPlan& bus_plan(std::uint8_t opcode);
const BusPlan& interrupt_bus_plan();

constexpr bool is_optional(BusRole role) {
  return role == BusRole::FixupIfCrossed || role == BusRole::IdleIfTaken;
}
AccessKind kind_of(BusRole role);
// Whether the instruction could use `address` in that role, whatever the registers hold.
bool may_address(BusRole role, Address pc, const Code& code, Address address);

}  // namespace latchtrace::logs
