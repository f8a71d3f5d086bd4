#include "models/a500/io/game_ports.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint8_t left_button = 1;
constexpr std::uint8_t right_button = 2;
// A counter's two low bits follow its pins, whatever is plugged in.
constexpr std::uint8_t pin_bits = 3;

constexpr std::uint16_t pot_data_bits = 0x5500;
// Pin 9 of each port, which a mouse's right button and a joystick's second one pull low.
constexpr std::uint16_t second_button_pins[] = {0x0400, 0x4000};

constexpr std::uint8_t quadrature(bool first, bool second) {
  return (first ? 2 : 0) | (first != second ? 1 : 0);
}

}  // namespace

void GamePorts::apply(const InputEvent& input) {
  switch (input.device) {
    case Device::Joystick1:
      hold(ports_[0], input.value);
      break;
    case Device::Joystick2:
      hold(ports_[1], input.value);
      break;
    case Device::MouseButtons:
      mouse_buttons_ = input.value;
      break;
    case Device::MouseMove:
      ports_[0].x += static_cast<std::uint8_t>(input.code);
      ports_[0].y += static_cast<std::uint8_t>(input.value);
      break;
    default:
      break;
  }
}

void GamePorts::hold(Port& port, std::uint8_t stick) {
  const auto is_held = [&](Stick direction) { return (stick & direction) != 0; };
  port.x = (port.x & ~pin_bits) | quadrature(is_held(Right), is_held(Down));
  port.y = (port.y & ~pin_bits) | quadrature(is_held(Left), is_held(Up));
  port.stick = stick;
}

std::uint16_t GamePorts::counters(int port) const {
  return (ports_[port].y << 8U) | ports_[port].x;
}

void GamePorts::write_joytest(std::uint16_t value) {
  for (Port& port : ports_) {
    port.x = (port.x & pin_bits) | (value & ~pin_bits);
    port.y = (port.y & pin_bits) | ((value >> 8U) & ~pin_bits);
  }
}

// Above each pin's bit in POTGO stands the one that makes it an output. An input is pulled up.
std::uint16_t GamePorts::pot_pins(std::uint16_t potgo) const {
  const bool first = (ports_[0].stick & Fire2) != 0 || (mouse_buttons_ & right_button) != 0;
  const bool second = (ports_[1].stick & Fire2) != 0;
  const unsigned low = (first ? second_button_pins[0] : 0U) | (second ? second_button_pins[1] : 0U);
  return (potgo | ~(potgo >> 1U)) & pot_data_bits & ~low;
}

std::uint8_t GamePorts::fire_buttons() const {
  const bool first = (ports_[0].stick & Fire) != 0 || (mouse_buttons_ & left_button) != 0;
  const bool second = (ports_[1].stick & Fire) != 0;
  return ~((first ? 0x40U : 0) | (second ? 0x80U : 0));
}

}  // namespace latchtrace::a500
