#pragma once

// The ROMs that a user names once, in the environment.

#include <string>
#include <vector>

#include "machines/machine.hpp"

namespace latchtrace {

// "LATCHTRACE_C64_ROMS"
const char* own_roms_variable(Family family);
// The variable lists files, with colons between them.
std::vector<std::string> own_roms(Family family);
// The same, whether they exist or not.
std::vector<std::string> own_rom_paths(Family family);

}  // namespace latchtrace
