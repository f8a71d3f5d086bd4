#pragma once

#include "models/a500/media/volume.hpp"

namespace latchtrace::a500 {

struct StartupCommand {
  DiskEntry program;
  std::string arguments;
  std::uint32_t folder = disk::root_block;  // the current one
  std::uint32_t stack_size = 0;             // if the script sets one
  bool is_in_script = false;
};

struct StartupSequence {
  std::vector<StartupCommand> commands;
  bool loads_workbench = false;
};

// Follows s/startup-sequence, with its Cd, Assign, Stack, Run, Execute, If and Skip, and gives the
// commands that are not the system's own; or, given `wanted`, those that run that file. A command
// that is not on the disk ends it, with an Error naming `file` if it is the first.
StartupSequence follow_startup_sequence(Volume& volume, std::string_view file,
                                        const std::optional<DiskEntry>& wanted);

}  // namespace latchtrace::a500
