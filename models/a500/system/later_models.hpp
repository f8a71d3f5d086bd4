#pragma once

// The signs that a program was made for a later Amiga than the one that is modelled.

#include <optional>
#include <string>

#include "models/a500/system/guest.hpp"
#include "models/launch.hpp"

namespace latchtrace::a500 {

// For an instruction that a 68000 refuses: "a 68020", "an FPU" and the like, or nothing if no
// processor has it.
std::optional<std::string_view> processor_for(std::uint16_t opcode);
// A 68000 ignores the bits with which a 68020 scales an index, and so takes a wrong address.
bool scales_an_index(const Step& step);
// "AGA: it shows 8 bitplanes", going by the frame that has just ended.
std::optional<std::string> later_chips_used(const Guest& guest, const Frame& frame);

// For a program that has quit within that many seconds. Runs it on the built-in system as that
// claims to be a later machine, and names the claim with which it goes on, if any does.
std::optional<std::string_view> claim_that_keeps_it_going(LaunchRequest request, Cycle seconds);

}  // namespace latchtrace::a500
