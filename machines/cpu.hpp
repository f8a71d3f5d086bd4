#pragma once

// What differs between the CPUs, as a table.

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/basics.hpp"

namespace latchtrace {

enum class Cpu : std::uint8_t { Mos6510, M68000 };

// Where each register stands in a row of registers.
namespace mos6510_register {
enum : std::uint8_t { A, X, Y, Sp, Status, Count };  // Status has bit 5 set and bit 4 clear
}
namespace m68000_register {
enum : std::uint8_t { D0 = 0, A0 = 8, Sp = 15, Status = 16, InactiveSp = 17, Count = 18 };
}

struct CpuLayout {
  Cpu id;
  std::span<const std::string_view> register_names;
  std::uint8_t stack_pointer;  // index in a row of registers
  std::uint8_t status;
  std::uint8_t register_size;  // in bytes, as are the other sizes
  std::uint8_t status_size;
  Address address_mask;
  std::uint8_t bus_clocks;    // of an access that does not wait
  std::uint8_t bus_size;      // of the widest access
  std::uint32_t opcode_mask;  // of Step::code
  std::uint8_t opcode_size;
  std::uint8_t pointer_size;
  bool big_endian;
  Address stack_base;            // added to the stack pointer
  std::uint32_t stack_mask;      // of the stack pointer
  std::uint32_t supervisor_bit;  // of the status register, if interrupts have their own stack
  std::uint32_t decimal_bit;     // likewise, if arithmetic has such a mode
  std::uint32_t interrupt_mask;
};

inline constexpr std::string_view mos6510_register_names[] = {"a", "x", "y", "sp", "p"};
inline constexpr CpuLayout mos6510_layout{.id = Cpu::Mos6510,
                                          .register_names = mos6510_register_names,
                                          .stack_pointer = mos6510_register::Sp,
                                          .status = mos6510_register::Status,
                                          .register_size = 1,
                                          .status_size = 1,
                                          .address_mask = 0xffff,
                                          .bus_clocks = 1,
                                          .bus_size = 1,
                                          .opcode_mask = 0xff000000,
                                          .opcode_size = 1,
                                          .pointer_size = 2,
                                          .big_endian = false,
                                          .stack_base = 0x100,
                                          .stack_mask = 0xff,
                                          .supervisor_bit = 0,
                                          .decimal_bit = 0x08,
                                          .interrupt_mask = 0x04};

inline constexpr std::string_view m68000_register_names[] = {
    "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "a0",
    "a1", "a2", "a3", "a4", "a5", "a6", "a7", "sr", "other_sp"};
inline constexpr CpuLayout m68000_layout{.id = Cpu::M68000,
                                         .register_names = m68000_register_names,
                                         .stack_pointer = m68000_register::Sp,
                                         .status = m68000_register::Status,
                                         .register_size = 4,
                                         .status_size = 2,
                                         .address_mask = 0xffffff,
                                         .bus_clocks = 4,
                                         .bus_size = 2,
                                         .opcode_mask = 0xffff0000,
                                         .opcode_size = 2,
                                         .pointer_size = 4,
                                         .big_endian = true,
                                         .stack_base = 0,
                                         .stack_mask = 0xffffff,
                                         .supervisor_bit = 0x2000,
                                         .decimal_bit = 0,
                                         .interrupt_mask = 0x0700};

constexpr const CpuLayout& layout_of(Cpu cpu) {
  switch (cpu) {
    case Cpu::Mos6510:
      return mos6510_layout;
    case Cpu::M68000:
      return m68000_layout;
  }
  std::abort();
}

// Calls `function` with `cpu` as a constant, for code that is compiled once for each CPU.
template <class Function>
auto with_cpu(Cpu cpu, Function function) {
  switch (cpu) {
    case Cpu::Mos6510:
      return function(std::integral_constant<Cpu, Cpu::Mos6510>());
    case Cpu::M68000:
      return function(std::integral_constant<Cpu, Cpu::M68000>());
  }
  std::abort();
}

}  // namespace latchtrace
