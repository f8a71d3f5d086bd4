#include "models/c64/keyboard.hpp"

#include <bit>

namespace latchtrace::c64 {
namespace {

constexpr unsigned matrix_size = 8;
constexpr std::uint8_t stick_bits = 0x1f;

}  // namespace

void Keyboard::apply(const InputEvent& input) {
  if (input.device == Device::Joystick1) joystick1_ = input.value;
  if (input.device == Device::Joystick2) joystick2_ = input.value;
  if (input.device != Device::Key || input.code < 0 || input.code >= restore_key) return;
  std::uint8_t& row = held_[input.code / matrix_size];
  const unsigned column = 1U << (input.code % matrix_size);
  row = input.value != 0 ? row | column : row & ~column;
}

bool Keyboard::second_button_is_held(const cia::Cia& cia) const {
  constexpr std::uint8_t selects_first = 0x40;
  constexpr std::uint8_t selects_second = 0x80;
  return ((cia.port_a() & selects_first) != 0 && (joystick1_ & Fire2) != 0) ||
         ((cia.port_a() & selects_second) != 0 && (joystick2_ & Fire2) != 0);
}

// The matrix has no diodes, so a low level spreads both ways through every key that is held, and
// three keys can feign a fourth.
Keyboard::Pins Keyboard::scan(const cia::Cia& cia) const {
  std::uint8_t low_a = ~cia.port_a() | (joystick2_ & stick_bits);
  const std::uint8_t held_low_b = ~cia.port_b() | (joystick1_ & stick_bits);
  std::uint8_t low_b = held_low_b;
  for (bool spreading = true; spreading;) {
    spreading = false;
    for (unsigned row = 0; row < matrix_size; ++row) {
      const bool row_is_low = ((low_a >> row) & 1U) != 0;
      if (!row_is_low && (held_[row] & low_b) == 0) continue;
      spreading = spreading || (held_[row] & ~low_b) != 0;
      low_a |= 1U << row;
      low_b |= held_[row];
    }
  }
  // One output of port A is too weak to pull down an output of port B that is driven high.
  if (std::has_single_bit<std::uint8_t>(low_a & ~cia.port_a())) {
    low_b &= held_low_b | ~cia.direction_b();
  }
  return {static_cast<std::uint8_t>(~low_a), static_cast<std::uint8_t>(~low_b)};
}

}  // namespace latchtrace::c64
