#pragma once

// The variables and calls that every KERNAL and BASIC for the C64 keep in the same place.

#include <array>

#include "base/basics.hpp"

namespace latchtrace::c64::kernal {

inline constexpr Address program_start = 0x2b;
inline constexpr Address program_end = 0x2d;
inline constexpr Address text_pointer = 0x7a;
inline constexpr Address io_status = 0x90;
inline constexpr Address verifies = 0x93;
inline constexpr Address open_file_count = 0x98;
inline constexpr Address output_device = 0x9a;
inline constexpr Address messages = 0x9d;               // bit 7 is set at the prompt
inline constexpr AddressRange jiffy_clock{0xa0, 0xa2};  // the low byte comes last
inline constexpr Address load_end = 0xae;
inline constexpr Address name_length = 0xb7;
inline constexpr Address secondary_address = 0xb9;
inline constexpr Address device = 0xba;
inline constexpr Address name_pointer = 0xbb;
inline constexpr Address tape_motor_lock = 0xc0;
inline constexpr Address load_start = 0xc3;
inline constexpr Address key_count = 0xc6;
inline constexpr Address held_key = 0xcb;
inline constexpr Address cursor_hidden = 0xcc;
inline constexpr Address cursor_row = 0xd6;
inline constexpr AddressRange cursor{0xd1, cursor_row};
inline constexpr Address stack = 0x0100;
inline constexpr Address return_from_load = 0x01f8;  // when it is typed at Commodore's prompt
inline constexpr Address file_numbers = 0x0259;
inline constexpr Address file_devices = 0x0263;
inline constexpr Address file_channels = 0x026d;
inline constexpr Address key_buffer = 0x0277;
inline constexpr Address irq_handler_during_tape = 0x029f;
inline constexpr Address is_pal = 0x02a6;
inline constexpr Address irq_handler = 0x0314;
inline constexpr Address brk_handler = 0x0316;
inline constexpr Address nmi_handler = 0x0318;
inline constexpr Address print_handler = 0x0326;
inline constexpr Address stop_handler = 0x0328;
inline constexpr Address load_handler = 0x0330;
inline constexpr Address tape_buffer = 0x033c;

inline constexpr std::uint8_t tape_device = 1;
inline constexpr std::uint8_t screen_device = 3;

inline constexpr std::uint8_t no_key = 0x40;
inline constexpr std::uint8_t light_blue = 14;
inline constexpr Address border_colour = 0xd020;
// As Commodore's sets the VIC-II's registers from there on.
inline constexpr std::array<std::uint8_t, 15> first_colours{light_blue, 6, 1, 2, 3, 4, 0, 1,
                                                            2,          3, 4, 5, 6, 7, 12};

inline constexpr Address basic_rom_start = 0xa000;
inline constexpr Address rom_start = 0xe000;
inline constexpr Address after_sys = 0xe147;  // where Commodore's BASIC goes on

constexpr bool is_under_rom(Address address) {
  return address >= rom_start || AddressRange{basic_rom_start, 0xbfff}.contains(address);
}

inline constexpr Address second = 0xff93;
inline constexpr Address ciout = 0xffa8;
inline constexpr Address listen = 0xffb1;
inline constexpr Address talk = 0xffb4;
inline constexpr Address chkin = 0xffc6;
inline constexpr Address chkout = 0xffc9;

}  // namespace latchtrace::c64::kernal
