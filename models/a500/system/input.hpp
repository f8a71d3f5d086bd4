#pragma once

// input.device's events. They pass through a program's handlers, and then to Intuition.

#include "models/state_archive.hpp"

namespace latchtrace::a500 {

class System;

struct InputState {
  std::uint16_t counters = 0;  // JOY0DAT, as last seen
  std::uint16_t buttons = 0;   // as qualifiers
  std::uint16_t pointer_x = 0;
  std::uint16_t pointer_y = 0;
  Address active_window = 0;
  Address workbench = 0;
  Address mouse_in_base = 0;  // where IntuitionBase has its place
  bool shows_pointer = false;

  void transfer(StateArchive& archive) {
    archive(counters, buttons, pointer_x, pointer_y, active_window, workbench, mouse_in_base,
            shows_pointer);
  }
};

void set_up_mouse(System& os);
// For code that ends in `jmp (a5)`. Notes the key for keyboard.device too.
void receive_key(System& os);
// At each vertical blank.
void watch_mouse(System& os);
std::uint16_t qualifiers_now(const System& os);
// Whether a key or the mouse could wake the program.
bool listens_to_input(const System& os);

void pass_to_intuition(System& os, Address events);
void tick_active_window(System& os);

}  // namespace latchtrace::a500
