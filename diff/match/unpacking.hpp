#pragma once

#include "diff/match/alignment.hpp"

namespace latchtrace::match {

// Called for each new pair. If the program wrote this code itself, it was unpacking or relocating:
// two builds do that differently, and only what comes out matters.
void note_unpacked_code(Alignment& alignment, Both<Address> pc);

// The same, once the runs have ended, for code that ran only where the walk could not pair it.
void note_unpaired_unpacked_code(Alignment& alignment);

}  // namespace latchtrace::match
