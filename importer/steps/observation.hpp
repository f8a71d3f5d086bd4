#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "machines/machine.hpp"
#include "schemas/frame.hpp"

namespace latchtrace::logs {

// What another emulator said makes no sense. The caller knows where, and adds that.
class BadEntry : public Error {
 public:
  using Error::Error;
};

// The same, found only after later lines had been read.
class BadLine : public BadEntry {
 public:
  BadLine(const std::string& cause, std::uint64_t number) : BadEntry(cause), line(number) {}

  std::uint64_t line;
};

template <class... Args>
[[noreturn, gnu::noinline]] void reject(fmt::format_string<Args...> format, Args&&... args) {
  throw BadEntry(fmt::format(format, std::forward<Args>(args)...));
}

// No clock gets this far, and a few of them can be added without overflow.
inline constexpr Cycle max_cycle = Cycle{1} << 60;

struct Code {
  InstructionBytes bytes{};
  std::uint8_t size = 0;   // 0 if the log does not say what the instruction was
  bool assembled = false;  // from a disassembly, so another encoding of it may have run

  void append(std::uint8_t byte) {
    if (size < bytes.size()) bytes[size++] = byte;
  }
  void append_word(std::uint16_t word) {
    append(word >> 8U);
    append(word);
  }
  bool operator==(const Code&) const = default;
};

struct RegisterRow {
  std::array<std::uint32_t, m68000_register::Count> values{};
  std::uint32_t known = 0;  // bit n: values[n]
  std::uint32_t status_bits = 0;

  [[nodiscard]] bool has(unsigned index) const { return ((known >> index) & 1U) != 0; }
  [[nodiscard]] std::uint32_t operator[](unsigned index) const { return values[index]; }
  void set(unsigned index, std::uint32_t value) {
    values[index] = value;
    known |= 1U << index;
  }
  void set_status(const CpuLayout& cpu, std::uint32_t value, std::uint32_t bits = ~0U) {
    set(cpu.status, (values[cpu.status] & ~bits) | (value & bits));
    status_bits |= bits;
  }
  // Takes those that `later` has.
  void update(const CpuLayout& cpu, const RegisterRow& later) {
    for (std::uint32_t left = later.known & ~(1U << cpu.status); left != 0; left &= left - 1)
      set(std::countr_zero(left), later[std::countr_zero(left)]);
    if (later.has(cpu.status)) set_status(cpu, later[cpu.status], later.status_bits);
  }
};

// The CPU as another emulator shows it, just before an instruction or an interrupt.
struct Observation {
  Address pc = 0;
  Code code;
  RegisterRow registers;
  std::optional<Cycle> cycle;  // on that emulator's clock
  std::optional<Beam> beam;
};

// What the CPU's entry into an interrupt handler takes.
struct InterruptEntry {
  unsigned frame_size = 0;  // bytes of stack
  Cycle clocks = 0;
};
constexpr InterruptEntry interrupt_entry(Cpu cpu) {
  return cpu == Cpu::Mos6510 ? InterruptEntry{3, 7} : InterruptEntry{6, 44};
}

namespace m68000_status {
inline constexpr std::uint32_t flags = 0x1f;
inline constexpr unsigned mask_shift = 8;
inline constexpr std::uint32_t interrupt_mask = 7U << mask_shift;
inline constexpr std::uint32_t supervisor = 0x2000;
inline constexpr std::uint32_t trace = 0x8000;
inline constexpr std::uint32_t implemented = trace | supervisor | interrupt_mask | flags;
}  // namespace m68000_status

}  // namespace latchtrace::logs
