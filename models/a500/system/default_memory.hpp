#pragma once

#include "models/launch.hpp"

namespace latchtrace::a500 {

// The setting that says how a run under a ROM came by its memory: "default", "chosen", or "no" for
// a machine whose fast RAM the ROM is not told of. A trace without it had such a machine.
inline constexpr const char* announced_ram = "announced-ram";

// For a new recording: writes into the settings, where a trace keeps them, the memory that a ROM
// gets for the sizes that the user left open.
void settle_memory(LaunchRequest& request);
// For one that is to repeat a trace's, and has its sizes: leaves the others as they were there.
void keep_memory_of(const Header& header, std::map<std::string, std::string>& settings);
// Whether the sizes in the settings are the user's.
bool has_chosen_memory(const std::map<std::string, std::string>& settings);

}  // namespace latchtrace::a500
