#pragma once

// Telling the address of something that moved from a value that changed.

#include "diff/match/alignment.hpp"
#include "diff/match/copper.hpp"

namespace latchtrace::match {

// Whether the bytes at these addresses are the same thing, moved. No if the thing is still where it
// was; Unknown for bytes that are all alike.
Answer compare_contents(const Alignment& alignment, Both<Address> addresses);

// Whether what lies at A's address is found in B, but not at B's. It searches all of B's memory.
bool is_another_thing(const Alignment& alignment, Both<Address> addresses);

// When the runs have ended, clears the suspects that the CPU never used as addresses, but whose
// stores look like pointers to moved things.
void acquit_stored_pointers(Alignment& alignment, const CopperLists& copper);

}  // namespace latchtrace::match
