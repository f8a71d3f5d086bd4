#pragma once

#include <array>

#include "models/cia/cia.hpp"
#include "schemas/header.hpp"

namespace latchtrace::c64 {

// The key matrix and both joysticks, which share the ports of CIA 1.
class Keyboard {
 public:
  static constexpr std::int32_t restore_key = 64;  // wired to NMI, not to the matrix

  struct Pins {
    std::uint8_t a;
    std::uint8_t b;
  };

  // Ignores RESTORE and the mouse.
  void apply(const InputEvent& input);
  // The levels on both ports.
  [[nodiscard]] Pins scan(const cia::Cia& cia) const;
  // Of a joystick whose paddle lines port A switches through to the SID.
  [[nodiscard]] bool second_button_is_held(const cia::Cia& cia) const;

 private:
  std::array<std::uint8_t, 8> held_{};  // by bit of port A, the bits of port B joined to it
  std::uint8_t joystick1_ = 0;
  std::uint8_t joystick2_ = 0;
};

}  // namespace latchtrace::c64
