#pragma once

// The built-in functions, by the file that holds them.

#include "models/a500/media/volume.hpp"
#include "models/a500/system/guest.hpp"
#include "models/a500/system/rom.hpp"

namespace latchtrace::a500 {

std::span<const Function> exec_functions();
std::span<const Function> memory_functions();      // of exec
std::span<const Function> formatting_functions();  // of exec
std::span<const Function> message_functions();     // of exec
std::span<const Function> interrupt_functions();   // of exec
std::span<const Function> library_functions();     // of exec
std::span<const Function> io_functions();          // of exec
std::span<const Function> device_functions();
std::span<const Function> cia_functions();
std::span<const Function> dos_functions();
std::span<const Function> stream_functions();   // of dos
std::span<const Function> path_functions();     // of dos
std::span<const Function> segment_functions();  // of dos
std::span<const Function> timer_functions();
std::span<const Function> resource_functions();  // the small ones
std::span<const Function> utility_functions();
std::span<const Function> ffp_functions();
std::span<const Function> double_functions();
std::span<const Function> single_functions();
std::span<const Function> keymap_functions();
std::span<const Function> font_functions();         // of graphics and diskfont
std::span<const Function> raster_functions();       // of graphics
std::span<const Function> view_functions();         // of graphics
std::span<const Function> colour_functions();       // of graphics
std::span<const Function> copper_list_functions();  // of graphics
std::span<const Function> drawing_functions();      // of graphics
std::span<const Function> graphics_functions();
std::span<const Function> intuition_functions();

// The offset of the `rts` in Supervisor, to which the routine that it runs comes back.
inline constexpr Address supervisor_return = 12;

inline constexpr std::uint32_t formatted_text_size = 1024;  // the most that RawDoFmt gives

struct Formatted {
  std::string text;  // ends soon after `longest` characters
  Address end_of_arguments = 0;
};
// As RawDoFmt does it.
Formatted format_text(const Guest& guest, Address format, Address arguments, std::size_t longest);

// Why the run ends, for a processor that has just taken this exception.
std::string describe_exception(const Guest& guest, unsigned vector);
// Of the instruction that caused it, or one near that.
Address exception_address(const Guest& guest, unsigned vector);
std::string describe_alert(std::uint32_t number);

// In the order of Routine.
std::span<const Function> routines();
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

// As AllocMem.
Address allocate_for_program(System& os, std::uint32_t size, std::uint32_t flags);
void init_port(System& os, Address at, std::uint8_t signal);
// As LoadSeg, for a file that exists.
std::uint32_t load_file(System& os, const DiskEntry& file);
void set_font(System& os, Address port, Address font);
// Remarks on the font if it is our stand-in.
void note_font(System& os, Address font);
// These do what the function of graphics.library with a like name does.
void init_bitmap(System& os, Address at, std::uint8_t depth, std::uint16_t width,
                 std::uint16_t height);
void init_rast_port(System& os, Address at);
void init_view(System& os, Address at);
void init_view_port(System& os, Address at);
void make_view_port(System& os, Address shown, Address port);
void merge_view(System& os, Address shown);
void load_view(System& os, Address shown);
void free_view_port_lists(System& os, Address port);
Address new_colour_map(System& os, std::uint16_t count);
void free_colour_map(System& os, Address map);
// Those that the Copper is to load for a ViewPort.
std::vector<std::uint16_t> colours_of(const System& os, Address port);
void cause(System& os, Address handler);
// Carries out the packet in a message to the file system, and sends it back.
void serve_packet(System& os, Address sent);
void put_message(System& os, Address to, Address sent, std::uint8_t type);
void reply(System& os, Address sent);
// The IOStdReq that has read the boot block to `at`. Boot blocks reuse it, command and all.
Address boot_request(System& os, Address at);

}  // namespace latchtrace::a500
