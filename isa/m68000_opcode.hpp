#pragma once

// What a 68000's first instruction word says. The core, the describer and the disassembler all
// start from here.

#include <cstdint>
#include <string_view>

#include "machines/cpu.hpp"

namespace latchtrace::m68000 {

// Variants that differ only in their operands (ADD, ADDI, ADDQ) are one operation.
enum class Operation : std::uint8_t {
  // clang-format off
  Move, MoveAddress, MoveMultiple, MovePeripheral, Lea, Pea, Exg, Swap, Ext, Link, Unlk,
  Add, Sub, Cmp, And, Or, Eor, AddAddress, SubAddress, CmpAddress, CmpMemory,
  Addx, Subx, Abcd, Sbcd, Clr, Neg, Negx, Not, Nbcd, Tst, Tas, Scc,
  Mulu, Muls, Divu, Divs, Chk,
  Asl, Asr, Lsl, Lsr, Rol, Ror, Roxl, Roxr, Btst, Bchg, Bclr, Bset,
  AndStatus, OrStatus, EorStatus, MoveToStatus, MoveFromStatus, MoveUsp,
  Bra, Bcc, Bsr, Dbcc, Jmp, Jsr, Rts, Rtr, Rte,
  Nop, Reset, Stop, Trap, Trapv, Illegal, LineA, LineF,
  // clang-format on
};

// Up to Immediate, in the order of their encoding.
enum class Mode : std::uint8_t {
  DataRegister,
  AddressRegister,
  Indirect,
  PostIncrement,
  PreDecrement,
  Displacement,
  Indexed,
  AbsoluteShort,
  AbsoluteLong,
  PcDisplacement,
  PcIndexed,
  Immediate,
  Quick,  // a number in the opcode
  RegisterList,
  ShortBranch,  // a displacement in the opcode
  LongBranch,
  Ccr,
  Sr,
  Usp,
  None,
};

struct Field {
  Mode mode = Mode::None;
  // The register's place in a row of registers; or the signed byte of Quick and ShortBranch.
  std::uint8_t value = 0;

  [[nodiscard]] constexpr bool is_register() const { return mode <= Mode::AddressRegister; }
  [[nodiscard]] constexpr bool is_memory() const {
    return mode >= Mode::Indirect && mode <= Mode::PcIndexed;
  }
  [[nodiscard]] constexpr std::uint32_t number() const { return static_cast<std::int8_t>(value); }
};

// A lone operand is the destination.
struct Opcode {
  Operation operation = Operation::Illegal;
  std::uint8_t size = 0;  // in bytes
  Field source;
  Field destination;
  std::uint16_t condition = 0;  // as isa::Instruction::condition
};

struct NamedOpcode : Opcode {
  std::string_view mnemonic;
  bool shows_size = false;  // assemblers write it with .b, .w or .l
};

NamedOpcode decode_opcode(std::uint16_t word);

// The extension word of an indexed address.
struct IndexWord {
  std::uint16_t word;

  [[nodiscard]] constexpr std::uint8_t index_register() const { return word >> 12U; }
  [[nodiscard]] constexpr bool is_long() const { return (word & 0x800U) != 0; }
  [[nodiscard]] constexpr std::uint32_t displacement() const {
    return static_cast<std::int8_t>(word);
  }
};

constexpr std::uint32_t sign_extended(std::uint16_t word) {
  return latchtrace::sign_extended(word, 16);
}

}  // namespace latchtrace::m68000
