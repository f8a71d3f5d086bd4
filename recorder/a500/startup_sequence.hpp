#pragma once

#include "recorder/a500/volume.hpp"

namespace latchtrace::a500 {

struct StartupCommand {
  DiskEntry program;
  std::string arguments;
  std::uint32_t folder = disk::root_block;  // the current one
  std::uint32_t stack_size = 0;             // if the script sets one
};

// Follows s/startup-sequence, with its Cd, Assign, Stack, Run and Execute, to the first command
// that is not one of the system's own; or, given `wanted`, to the one that runs that file.
// Nothing if there is none. Throws an Error, naming `file`, for a command that is not on the disk.
std::optional<StartupCommand> follow_startup_sequence(Volume& volume, std::string_view file,
                                                      const std::optional<DiskEntry>& wanted);

}  // namespace latchtrace::a500
