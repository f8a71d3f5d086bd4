#pragma once

#include <array>

#include "models/state_archive.hpp"
#include "schemas/header.hpp"

namespace latchtrace::a500 {

// The two control ports. The mouse shares the first with joystick 1.
class GamePorts {
 public:
  void apply(const InputEvent& input);

  // JOY0DAT or JOY1DAT.
  [[nodiscard]] std::uint16_t counters(int port) const;
  void write_joytest(std::uint16_t value);
  // POTGOR, given POTGO.
  [[nodiscard]] std::uint16_t pot_pins(std::uint16_t potgo) const;
  // CIA A's port A, with the lines that are not fire buttons high.
  [[nodiscard]] std::uint8_t fire_buttons() const;

  void transfer(StateArchive& archive) { archive(ports_, mouse_buttons_); }

 private:
  struct Port {
    std::uint8_t x = 0;
    std::uint8_t y = 0;
    std::uint8_t stick = 0;
  };

  static void hold(Port& port, std::uint8_t stick);

  std::array<Port, 2> ports_{};
  std::uint8_t mouse_buttons_ = 0;
};

}  // namespace latchtrace::a500
