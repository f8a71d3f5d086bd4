#pragma once

// What it takes to stand in for a routine of the KERNAL.

#include "models/c64/c64.hpp"
#include "models/c64/system/kernal.hpp"

namespace latchtrace::c64 {

inline constexpr std::uint8_t rts_opcode = 0x60;

// Writes as the CPU would, so also to the chips.
void poke_all(C64& machine, Address address, ByteView bytes);
void go_to(C64& machine, Address pc);
// As a JSR does that is followed by `address`.
void push_return_address(C64& machine, Address address);
// Where an RTS would lead.
Address stacked_return_address(const C64& machine);
// A stand-in ends with a real RTS, so that calls and returns pair up in the trace.
Address find_rts(C64& machine);

// Commodore's LOAD goes on here once it has noted whether it is to verify.
inline constexpr Address after_load_messages = 0xf4a7;
// At the start of Commodore's LOAD, if its messages are on: has it print SEARCHING, and LOADING for
// a file that is there, and come to after_load_messages. False if it would print nothing.
bool print_load_messages(C64& machine, bool is_found);

// Each returns from LOAD: after storing a file that ends just before `end`, or with none found.
void finish_load(C64& machine, Address end);
void refuse_load(C64& machine);

}  // namespace latchtrace::c64
