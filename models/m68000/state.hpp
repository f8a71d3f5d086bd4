#pragma once

#include <array>
#include <utility>

#include "base/basics.hpp"
#include "machines/cpu.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::m68000 {

// The status register above the condition flags (isa::Flag).
enum StatusBit : std::uint32_t {
  ConditionCodes = 0x001f,
  InterruptMask = 0x0700,
  Supervisor = 0x2000,
  Trace = 0x8000,
  Implemented = ConditionCodes | InterruptMask | Supervisor | Trace,
};
inline constexpr unsigned interrupt_mask_shift = 8;

namespace vectors {
enum : std::uint8_t {
  AddressError = 3,
  IllegalInstruction = 4,
  DivideByZero = 5,
  Chk = 6,
  Trapv = 7,
  PrivilegeViolation = 8,
  Trace = 9,
  LineA = 10,
  LineF = 11,
  Autovector = 24,  // plus the interrupt's level
  Trap = 32,        // plus the TRAP's number
};
}

enum class Activity : std::uint8_t {
  Running,
  Stopped,  // by STOP, until an interrupt
  Halted,   // by an address error while one was being taken, for good
};

// All that a 68000 holds between two instructions.
struct State {
  // A row of the trace: see m68000_register.
  std::array<std::uint32_t, m68000_register::Count> registers{};
  std::uint32_t pc = 0;          // of the next instruction, all 32 bits
  std::uint16_t opcode = 0;      // the prefetched word at `pc`
  std::uint16_t prefetched = 0;  // and the one after it
  std::uint8_t level = 0;        // on the interrupt pins when they were last sampled
  Activity activity = Activity::Running;

  [[nodiscard]] std::uint32_t& d(unsigned n) { return registers[m68000_register::D0 + n]; }
  [[nodiscard]] std::uint32_t& a(unsigned n) { return registers[m68000_register::A0 + n]; }
  [[nodiscard]] std::uint32_t status() const { return registers[m68000_register::Status]; }
  // Step::code of the next instruction.
  [[nodiscard]] std::uint32_t code() const { return (std::uint32_t{opcode} << 16U) | prefetched; }

  // Changes stacks with the mode.
  void set_status(std::uint32_t value) {
    if (((value ^ status()) & Supervisor) != 0) {
      std::swap(registers[m68000_register::Sp], registers[m68000_register::InactiveSp]);
    }
    registers[m68000_register::Status] = value & Implemented;
  }

  // Level 7 is treated as any other, as nothing in an Amiga 500 raises it.
  [[nodiscard]] bool interrupt_due() const {
    return level > ((status() & InterruptMask) >> interrupt_mask_shift);
  }

  // Whether there is more to do than the next instruction.
  [[nodiscard]] bool needs_care() const {
    // Trace makes the number negative, and so lower than any level.
    const auto barrier = static_cast<std::int8_t>((status() & (Trace | InterruptMask)) >> 8U);
    return level > barrier || activity != Activity::Running;
  }

  void transfer(StateArchive& archive) {
    archive(registers, pc, opcode, prefetched, level, activity);
    archive.require(level <= 7 && (pc % 2 == 0 || activity == Activity::Halted) &&
                    activity <= Activity::Halted);
  }
};

}  // namespace latchtrace::m68000
