#pragma once

// The built-in functions, by the file that holds them, and how each part is set up.

#include "models/a500/system/rom.hpp"

namespace latchtrace::a500 {

std::span<const Function> exec_functions();
std::span<const Function> memory_functions();      // of exec
std::span<const Function> formatting_functions();  // of exec
std::span<const Function> message_functions();     // of exec
std::span<const Function> interrupt_functions();   // of exec
std::span<const Function> library_functions();     // of exec
std::span<const Function> io_functions();          // of exec
std::span<const Function> task_functions();        // of exec
std::span<const Function> semaphore_functions();   // of exec
std::span<const Function> device_functions();
std::span<const Function> cia_functions();
std::span<const Function> dos_functions();
std::span<const Function> stream_functions();   // of dos
std::span<const Function> path_functions();     // of dos
std::span<const Function> segment_functions();  // of dos
std::span<const Function> process_functions();  // of dos
std::span<const Function> timer_functions();
std::span<const Function> resource_functions();  // the small ones
std::span<const Function> utility_functions();
std::span<const Function> tag_functions();  // of utility
std::span<const Function> ffp_functions();
std::span<const Function> double_functions();
std::span<const Function> single_functions();
std::span<const Function> keymap_functions();
std::span<const Function> font_functions();         // of graphics and diskfont
std::span<const Function> rast_port_functions();    // of graphics
std::span<const Function> bitmap_functions();       // of graphics
std::span<const Function> sprite_functions();       // of graphics
std::span<const Function> area_functions();         // of graphics
std::span<const Function> region_functions();       // of graphics
std::span<const Function> view_functions();         // of graphics
std::span<const Function> colour_functions();       // of graphics
std::span<const Function> copper_list_functions();  // of graphics
std::span<const Function> drawing_functions();      // of graphics
std::span<const Function> graphics_functions();
std::span<const Function> layer_functions();
std::span<const Function> intuition_functions();
std::span<const Function> screen_functions();  // of intuition
std::span<const Function> window_functions();  // of intuition
std::span<const Function> image_functions();   // of intuition

// The offset of the `rts` in Supervisor, to which the routine that it runs comes back.
inline constexpr Address supervisor_return = 12;

// In the order of Routine.
std::span<const Function> routines();
std::span<const Function> task_routines();
std::span<const Function> input_routines();
const Function& exception_handler();
// Of an interrupt level, from 1 to 6.
std::vector<std::uint16_t> interrupt_handler(unsigned level);

// Each builds its part of the state in which programs find the system.
void set_up_exec(System& os);
void describe_memory(System& os);
void set_up_interrupts(System& os);
void set_up_graphics(System& os);
void set_up_dos(System& os);
void set_up_devices(System& os);
void set_up_font(System& os);
// Keeps the free bytes in the MemHeaders true.
void count_free_memory(System& os);

}  // namespace latchtrace::a500
