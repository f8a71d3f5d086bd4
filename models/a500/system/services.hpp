#pragma once

// What one part of the built-in system does for another.

#include "models/a500/media/volume.hpp"
#include "models/a500/system/guest.hpp"

namespace latchtrace::a500 {

class System;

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

// exec
Address allocate_for_program(System& os, std::uint32_t size, std::uint32_t flags);  // as AllocMem
void free_entries(System& os, Address list);                                        // as FreeEntry
inline constexpr std::uint8_t no_signal = 0xff;
void init_port(System& os, Address at, std::uint8_t signal);
Address new_port(System& os);  // 0 if no signal is free
void delete_port(System& os, Address at);
void put_message(System& os, Address to, Address sent, std::uint8_t type);
void reply(System& os, Address sent);
bool is_free_for(const System& os, Address lock, Address task);  // a semaphore
void cause(System& os, Address handler);
// Sets a1 and a5 for a jump to an Interrupt's code; for 0, to an `rts`.
void call_back(System& os, Address handler);
// The IOStdReq that has read the boot block to `at`. Boot blocks reuse it, command and all.
Address boot_request(System& os, Address at);
// As RawKeyConvert.
std::string text_of_key(unsigned code, unsigned qualifiers);

// dos
Address new_process(System& os, std::string_view name);
// As LoadSeg, for a file that exists.
std::uint32_t load_file(System& os, const DiskEntry& file);
// Carries out the packet in a message to the file system, and sends it back.
void serve_packet(System& os, Address sent);

// graphics. Most do what its function with a like name does.
Address loaded_font(const System& os, Address wanted);  // for a TextAttr; 0 if there is none
void set_font(System& os, Address port, Address font);
// Remarks on the font if it is our stand-in.
void note_font(System& os, Address font);
void init_bitmap(System& os, Address at, std::uint8_t depth, std::uint16_t width,
                 std::uint16_t height);
bool allocate_planes(System& os, Address map, bool interleaves);  // false if memory runs out
void free_planes(System& os, Address map);
Address new_bitmap_like(System& os, Address map);
void free_bitmap(System& os, Address map);
void copy_bitmap(System& os, Address from, Address to);
void change_bitmap(System& os, Address port, Address map, Address info);
void init_rast_port(System& os, Address at);
void move_pen(System& os, Address port, int x, int y);
// To each of the points, moved by `x` and `y`. These two leave their time in d1.
void draw_lines(System& os, Address port, Address points, int count, int x = 0, int y = 0);
void draw_text(System& os, Address port, ByteView text);
int width_of_text(const System& os, Address font, ByteView text);
void init_view(System& os, Address at);
void init_view_port(System& os, Address at);
void make_view_port(System& os, Address shown, Address port);
void scroll_view_port(System& os, Address port);
void merge_view(System& os, Address shown);
void load_view(System& os, Address shown);
void free_view_port_lists(System& os, Address port);
Address new_colour_map(System& os, std::uint16_t count);
void free_colour_map(System& os, Address map);
void load_colour_specs(System& os, Address port, Address specs);
void load_fine_colours(System& os, Address port, Address table);  // as LoadRGB32
// Those that the Copper is to load for a ViewPort.
std::vector<std::uint16_t> colours_of(const System& os, Address port);
// As a sprite's control words have it.
struct SpritePlace {
  int x;
  int y;
};
// Of a point in a ViewPort; for 0, in the view.
SpritePlace sprite_place(const System& os, Address port, int x, int y);
void show_sprite(System& os, unsigned number, Address image, unsigned height, SpritePlace place);
void hide_sprite(System& os, unsigned number);

// intuition
void put_current_time(System& os, Address seconds, Address microseconds);
std::string on_one_line(std::string text);
// On one line, for a call of AutoRequest and of EasyRequestArgs or their like.
std::string text_of_requester(const Guest& guest);
std::string text_of_easy_requester(const Guest& guest);

}  // namespace latchtrace::a500
