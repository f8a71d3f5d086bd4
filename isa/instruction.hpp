#pragma once

// One description of an instruction for both CPUs, so that the differ and the viewers need to know
// neither.

#include <functional>
#include <string>
#include <string_view>

#include "machines/cpu.hpp"

namespace latchtrace::isa {

// Condition flags, in the 68000's order.
enum Flag : std::uint8_t { Carry = 1, Overflow = 2, Zero = 4, Negative = 8, Extend = 16 };

enum class Flow : std::uint8_t {
  Next,
  Branch,  // conditional; DBcc too
  Jump,
  Call,
  Return,
  InterruptReturn,
  Trap,  // always raises an exception: BRK, TRAP, an illegal opcode
  Stop,  // STOP, JAM
};

// What becomes of `destination`, given `source`.
enum class Action : std::uint8_t {
  None,  // NOP, and instructions that only steer the flow
  Move,  // loads, stores, transfers, pushes, pulls, CLR
  LoadAddress,
  Compare,    // flags of destination - source
  Test,       // flags of destination alone (TST)
  TestMask,   // flags of destination & source (6510 BIT)
  TestBit,    // source is a bit number: BTST
  ChangeBit,  // BSET, BCLR, BCHG
  Add,        // increments too, with an immediate source of 1
  Subtract,
  And,
  Or,
  Xor,
  ShiftLeft,  // source is the count
  ShiftRight,
  RotateLeft,
  RotateRight,
  SetFlags,  // CLC, SEI, ORI to SR
  Other,
};

struct Operand {
  enum class Kind : std::uint8_t { None, Register, Immediate, Memory, RegisterList };
  static constexpr std::uint8_t no_register = 0xff;

  Kind kind = Kind::None;
  std::uint8_t base = no_register;  // the register itself, or the one that holds the address
  std::uint8_t index = no_register;
  // The immediate; the displacement; the list as a mask of registers; or, for memory without a
  // base, the address, with a PC-relative one resolved.
  std::uint32_t value = 0;
  bool through_pointer = false;  // `value` is where the address is kept: (zp),y (zp,x) jmp (abs)
  std::int8_t base_step = 0;     // +1 after the access or -1 before it, in operand sizes

  bool operator==(const Operand&) const = default;
};

struct Instruction {
  std::string_view mnemonic;  // lower case, without a size: "cmp", "bhs", "lda"
  std::uint8_t length = 0;
  std::uint8_t size = 0;  // of the operation, in bytes
  Action action = Action::None;
  Flow flow = Flow::Next;
  // Implied operands are spelled out: `lda #1` has destination A, `pha` has -(sp). A jump, call or
  // branch has its target as a Memory `destination`.
  Operand source;
  Operand destination;
  std::uint16_t condition =
      0;  // bit f is set if it branches (or Scc sets) when the flags NZVC are f
  std::uint8_t flags_read = 0;
  std::uint8_t flags_written = 0;
  std::uint32_t registers_read =
      0;  // bit n is register n of a row; the status register is left out
  std::uint32_t registers_written = 0;

  bool operator==(const Instruction&) const = default;
};

// Gives a name for an address, or an empty string to have it printed as a number.
using AddressNamer = std::function<std::string(Address)>;

// Bytes missing from `bytes` count as zero.
Instruction decode(Cpu cpu, Address pc, ByteView bytes);
// "cmp.w rect_a+4,d0", "lda $d01e"
std::string disassemble(Cpu cpu, Address pc, ByteView bytes, const AddressNamer& namer = {});

constexpr std::uint8_t flags_of(Cpu cpu, std::uint32_t status) {
  switch (cpu) {
    case Cpu::Mos6510:
      return (status & 1U) | ((status >> 5U) & 2U) | ((status << 1U) & 4U) | ((status >> 4U) & 8U);
    case Cpu::M68000:
      return status & 31U;
  }
  return 0;
}

}  // namespace latchtrace::isa
