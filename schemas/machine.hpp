#pragma once

// What differs between the machines, as tables.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "schemas/frame.hpp"

namespace latchtrace {

struct CpuLayout {
  Cpu id;
  std::span<const std::string_view> register_names;
  std::uint8_t stack_pointer;  // index in a row of registers
  std::uint8_t status;
  Address address_mask;
  std::uint8_t bus_clocks;  // of an access that does not wait
};

enum class Clears : std::uint8_t { OnRead, OnWritingOne, OnNextBlit };

struct Latch {
  std::string_view name;
  Address address;
  std::uint16_t bits;
  Clears clears;
  bool shares_register;  // a read then counts only if the program uses these bits
};

struct Beam {
  std::uint32_t line = 0;
  std::uint32_t column = 0;  // the cycle (C64) or colour clock (Amiga) in the line, from 0

  bool operator==(const Beam&) const = default;
};

enum class Family : std::uint8_t { C64, A500 };

struct Machine {
  std::string_view name;         // "c64-ntsc"
  std::string_view family_name;  // "c64"
  Family family;
  CpuLayout cpu;
  std::uint32_t clock_hz;
  std::uint32_t lines;    // of a long frame
  std::uint32_t columns;  // of a short line
  std::uint32_t clocks_per_column;
  bool lines_alternate;              // every other line has one more column
  std::uint32_t chip_register_size;  // in bytes
  std::span<const Latch> latches;
  std::span<const std::string_view> interrupt_sources;  // by bit

  // An offset past the frame's length gives a position in the frame after it.
  [[nodiscard]] Beam beam(const FrameTiming& timing, std::uint32_t offset) const;

  // The register that a chip access reaches, whichever mirror or byte of it was addressed.
  [[nodiscard]] Address chip_register(Address address) const;
  // "D01E", "CLXDAT"; hexadecimal digits for a register without a name.
  [[nodiscard]] std::string chip_register_name(Address address) const;
  // Any letter case; also takes a C64 register with its `$`.
  [[nodiscard]] std::optional<Address> find_chip_register(std::string_view register_name) const;
  [[nodiscard]] const Latch* latch_at(Address address) const;
};

std::span<const Machine> machines();

// Any letter case. Throws an Error that lists the machines.
const Machine& machine_named(std::string_view name);

}  // namespace latchtrace
