#pragma once

// What the differ needs to know about a machine beyond its Machine, as tables.

#include <span>

#include "schemas/machine.hpp"

namespace latchtrace {

enum class ChipRole : std::uint8_t {
  Plain,        // what it reads depends on the time, if on anything
  ReadsBack,    // what was written to it
  Input,        // a joystick, mouse or keyboard port
  Pointer,      // half the address of memory that a chip fetches or fills
  Strobe,       // acts whatever the value
  Acknowledge,  // writing the same value again has an effect
  StartsBlit,
};

struct ChipRange {
  AddressRange registers;
  ChipRole role;
};

// Bits of a byte that select a block of the video chip's memory bank.
struct BlockPointer {
  Address address_mask;  // the byte is at any address that has these bits of `address`
  Address address;
  std::uint8_t bits;
  std::uint8_t shift;  // from those bits to the block's address
  std::uint16_t size;  // of the block; 0 if the bits select the bank itself
};

struct MachineTraits {
  std::uint32_t opcode_mask;  // of Step::code
  std::uint8_t opcode_size;
  std::uint8_t pointer_size;
  bool big_endian;
  Address stack_base;            // added to the stack pointer
  std::uint32_t stack_mask;      // of the stack pointer
  std::uint32_t supervisor_bit;  // of the status register, if interrupts have their own stack
  std::span<const ChipRange> chips;
  std::span<const BlockPointer> block_pointers;
  Address video_bank_size;

  // The first range that holds the register decides.
  [[nodiscard]] ChipRole role_of(Address chip_register) const;
};

const MachineTraits& traits_of(const Machine& machine);

}  // namespace latchtrace
