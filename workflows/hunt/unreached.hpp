#pragma once

#include "diff/programs/never_ran.hpp"
#include "workflows/hunt/code_map.hpp"

namespace latchtrace::hunt {

// The code that never ran, though branches and calls lead to it from what did, the largest stretch
// first. It is read from the memory of `run`, where a packed program lies unpacked.
std::vector<Unreached> unreached_code(const CodeMap& code, const Header& names, LiveRun& run);

}  // namespace latchtrace::hunt
