#pragma once

// The disks on which a system finds an executable that came without one.

#include "models/a500/a500.hpp"
#include "models/a500/media/program.hpp"

namespace latchtrace::a500 {

// The executable, as bare_program_path, and the files of its folder.
std::vector<DiskFile> files_of_executable(const LaunchRequest& request);

// Gives `config`, which has its ROM, a floppy that starts the program, unless it has one. Where
// that is not room enough, the program gets a hard disk.
void prepare_for_rom(Config& config, Program& program, const LaunchRequest& request);

}  // namespace latchtrace::a500
