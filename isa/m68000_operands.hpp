#pragma once

#include "isa/m68000_opcode.hpp"
#include "machines/cpu.hpp"

namespace latchtrace::m68000 {

inline constexpr Address address_mask = 0xffffff;

// An operand with its extension words.
struct WholeOperand {
  Field field;
  // The number, the displacement, the list as a mask of registers, or the address where the
  // instruction alone gives it.
  std::uint32_t value = 0;
  IndexWord index{};
};

struct WholeInstruction {
  std::uint16_t first_word = 0;
  NamedOpcode opcode;
  WholeOperand source;
  WholeOperand destination;
  std::uint8_t length = 0;
};

// A list of registers as MOVEM writes it for -(An), or back.
std::uint16_t mirrored(std::uint16_t bits);

// Bytes missing from `bytes` count as zero.
WholeInstruction read_instruction(Address pc, ByteView bytes);

}  // namespace latchtrace::m68000
