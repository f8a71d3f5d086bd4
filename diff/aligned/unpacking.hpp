#pragma once

#include "diff/aligned/study.hpp"

namespace latchtrace::align {

// Called for each new pair. If the program wrote this code itself, it was unpacking or relocating:
// two builds do that differently, and only what comes out matters.
void note_unpacked_code(Study& study, Both<Address> pc);

}  // namespace latchtrace::align
