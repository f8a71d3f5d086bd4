#include "models/a500/system/input.hpp"

#include <bit>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace qualifier {
enum : std::uint16_t { RightButton = 0x2000, LeftButton = 0x4000, RelativeMouse = 0x8000 };
}
// clang-format on
constexpr int priority_of_intuition = 50;

// Sets the registers for a jump to `handler`, which comes back to NextHandler if others are to
// follow. An active window takes what would go to those below Intuition.
void pass_events(System& os, Address events, Address handler) {
  const bool has_window = os.input.active_window != 0;
  if (events == 0 || (has_window && os.priority_of(handler) <= priority_of_intuition)) handler = 0;
  os.set_a(0, events);
  call_back(os, handler);
  if (handler == 0) return pass_to_intuition(os, events);
  const Address next = os.first_node(handler);
  if (next == 0 && !has_window) return;
  os.push_longword(next);
  os.push_longword(Rom::instance().entry_of("NextHandler"));
}

void go_to_next_handler(System& os) {
  const Address handler = os.longword(os.a(7));
  os.set_a(7, os.a(7) + 4);
  pass_events(os, os.d(0), handler);
}

void fill_event(System& os, Address at, std::uint8_t kind, std::uint16_t code,
                std::uint16_t qualifiers) {
  os.put_longword(at + input_event::Next, 0);
  os.put_byte(at + input_event::Class, kind);
  os.put_word(at + input_event::Code, code);
  os.put_word(at + input_event::Qualifiers, qualifiers);
}

std::uint16_t buttons_held(const System& os) {
  constexpr std::uint8_t left_pin = 0x40;
  constexpr std::uint16_t right_pin = 0x400;
  return ((os.byte(chip_register::CiaAPra) & left_pin) == 0 ? qualifier::LeftButton : 0) |
         ((os.word(chip_register::Potgor) & right_pin) == 0 ? qualifier::RightButton : 0);
}

// An event tells of one button, so the other waits for the next.
std::uint16_t take_button_change(System& os) {
  const std::uint16_t button = std::bit_floor<std::uint16_t>(buttons_held(os) ^ os.input.buttons);
  if (button == 0) return input_event::no_button;
  os.input.buttons ^= button;
  return (button == qualifier::LeftButton ? input_event::left_button : input_event::right_button) |
         ((os.input.buttons & button) == 0 ? input_event::released : 0);
}

constexpr Function input_routine_table[] = {
    {"NextHandler", go_to_next_handler, stub::calls_back},
    {"MouseEvent", [](System& os) { pass_events(os, os.a(1), os.first_node(os.input_handlers)); },
     stub::calls_back},
};

}  // namespace

std::span<const Function> input_routines() { return input_routine_table; }

// A soft interrupt, whose data is the event.
void set_up_mouse(System& os) {
  const Address at = os.new_structure(Address{interrupt::Size} + input_event::Size, Home::Spare);
  os.put_longword(at + interrupt::Data, at + interrupt::Size);
  os.put_longword(at + interrupt::Code, Rom::instance().entry_of("MouseEvent"));
  os.mouse_interrupt = at;
}

void receive_key(System& os) {
  const std::uint8_t code = ~std::rotr(os.byte(chip_register::CiaASdr), 1);
  const Address row = os.key_matrix + (code & ~input_event::released) / 8;
  const unsigned bit = 1U << (code % 8U);
  os.put_byte(row, (code & input_event::released) != 0 ? os.byte(row) & ~bit : os.byte(row) | bit);
  fill_event(os, os.input_event, input_event::raw_key, code, qualifiers_now(os));
  pass_events(os, os.input_event, os.first_node(os.input_handlers));
}

void watch_mouse(System& os) {
  const std::uint16_t counters = os.word(chip_register::Joy0dat);
  const std::uint16_t before = std::exchange(os.input.counters, counters);
  const std::uint16_t code = take_button_change(os);
  if (counters == before && code == input_event::no_button) return;
  const Address event = os.mouse_interrupt + interrupt::Size;
  const bool has_handlers = os.first_node(os.input_handlers) != 0;
  // A program that has no use for the system may have put its own things there.
  if (!has_handlers && os.base_if_made("intuition.library") == 0) return;
  if (os.longword(os.mouse_interrupt + interrupt::Data) != event) return;
  fill_event(os, event, input_event::raw_mouse, code,
             qualifiers_now(os) | qualifier::RelativeMouse);
  os.put_word(event + input_event::X, static_cast<std::int8_t>(counters - before));
  os.put_word(event + input_event::Y, static_cast<std::int8_t>((counters >> 8U) - (before >> 8U)));
  if (has_handlers) return cause(os, os.mouse_interrupt);
  pass_to_intuition(os, event);
}

std::uint16_t qualifiers_now(const System& os) {
  constexpr unsigned first_qualifier = 0x60;  // these eight keys are in the order of their bits
  return os.byte(os.key_matrix + first_qualifier / 8) | os.input.buttons;
}

bool listens_to_input(const System& os) {
  return os.input.active_window != 0 || os.first_node(os.input_handlers) != 0;
}

}  // namespace latchtrace::a500
