#pragma once

#include <string>

#include "models/launch.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// The settings that, added to `program`'s, enter it as the emulator behind `log` did: at the same
// beam position, with the same registers and, on the Amiga, with its hunks at the same addresses.
// Of a log that does not hold the program's first instruction, only the hunks' addresses are known.
Settings entry_settings(const Trace& log, const LaunchRequest& program,
                        Launch (&launch)(const LaunchRequest&));

}  // namespace latchtrace
