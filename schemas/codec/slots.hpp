#pragma once

#include <array>

#include "machines/cpu.hpp"
#include "schemas/events.hpp"

namespace latchtrace::codec {

// Every number in a step has a slot, by which formulas name it. The registers before and after the
// step come first, so that the decoder can use a frame's own rows as its slots.
using Slot = std::uint8_t;

struct Slots {
  Cpu cpu;

  [[nodiscard]] constexpr bool is_wide() const { return layout_of(cpu).bus_size > 1; }
  [[nodiscard]] constexpr Slot registers() const {
    return is_wide() ? Slot{m68000_register::Count} : Slot{mos6510_register::Count};
  }
  [[nodiscard]] constexpr Slot status() const {
    return is_wide() ? Slot{m68000_register::Status} : Slot{mos6510_register::Status};
  }
  [[nodiscard]] constexpr Slot after(unsigned index) const { return registers() + index; }
  [[nodiscard]] constexpr Slot zero() const { return 2 * registers(); }
  [[nodiscard]] constexpr Slot code() const { return zero() + 1; }
  [[nodiscard]] constexpr Slot next_pc() const { return zero() + 2; }
  [[nodiscard]] constexpr Slot address(unsigned access) const { return zero() + 3 + 2 * access; }
  [[nodiscard]] constexpr Slot value(unsigned access) const { return address(access) + 1; }
  [[nodiscard]] constexpr Slot count(unsigned accesses) const { return address(accesses); }

  [[nodiscard]] constexpr bool is_register(Slot slot) const { return slot < zero(); }
  [[nodiscard]] constexpr bool is_access(Slot slot) const { return slot >= address(0); }
  [[nodiscard]] constexpr unsigned access_of(Slot slot) const { return (slot - address(0)) / 2; }
  [[nodiscard]] constexpr bool is_value(Slot slot) const {
    return is_access(slot) && slot == value(access_of(slot));
  }

  // From clocks to the beam's columns.
  [[nodiscard]] constexpr unsigned column_shift() const { return is_wide() ? 1 : 0; }
  [[nodiscard]] constexpr unsigned bus_bits() const { return is_wide() ? 16 : 8; }
  [[nodiscard]] constexpr std::uint32_t register_mask() const { return is_wide() ? ~0U : 0xffU; }
  [[nodiscard]] constexpr Address address_mask() const { return is_wide() ? 0xffffffU : 0xffffU; }
  [[nodiscard]] constexpr Address pc_mask() const { return is_wide() ? ~0U : 0xffffU; }
};

inline constexpr std::size_t max_slots = Slots{Cpu::M68000}.count(Step::max_accesses);
using SlotValues = std::array<std::uint32_t, max_slots>;

}  // namespace latchtrace::codec
