#pragma once

#include "models/a500/system/shortfalls.hpp"
#include "models/launch.hpp"

namespace latchtrace::a500 {

// The setting that says how a run under a ROM came by its memory: "default", "chosen", or "no" for
// a machine whose fast RAM the ROM is not told of. A trace without it had such a machine.
inline constexpr const char* announced_ram = "announced-ram";

// The setting that says why a run was started over with other sizes: "more" or "only-chip".
inline constexpr const char* refitted_ram = "refitted-ram";

// For a new recording: writes into the settings, where a trace keeps them, the memory that a ROM
// gets for the sizes that the user left open.
void settle_memory(LaunchRequest& request);
// For one that is to repeat a trace's, and has its sizes: leaves the others as they were there.
void keep_memory_of(const Header& header, Settings& settings);
// Changes the sizes by one step. False if they are the user's, or no A500 comes nearer to the need.
bool refit_memory(LaunchRequest& request, MemoryNeed need);
// Puts back the usual sizes. False if they were not changed.
bool undo_refit(LaunchRequest& request);
// Gives another run the sizes of a trace for which that was done, unless it has the user's.
bool follow_refit(const Header& header, Settings& settings);
// Whether it was done because the display lay outside chip RAM.
bool display_strayed(const Header& header);
// A line for the console if that has been done, or nothing.
std::string remark_on_memory(const Settings& settings);
// Whether the sizes in the settings are the user's.
bool has_chosen_memory(const Settings& settings);

}  // namespace latchtrace::a500
