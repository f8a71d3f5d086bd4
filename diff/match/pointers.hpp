#pragma once

// Telling the address of something that moved from a value that changed. A wrong guess here costs
// an inner finding or a worse explanation; the outputs are judged without it.

#include "diff/match/alignment.hpp"

namespace latchtrace::match {

// Whether the bytes at these addresses are the same thing, moved. No if the thing is still where it
// was; Unknown for bytes that are all alike.
Answer compare_contents(const Alignment& alignment, Both<Address> addresses);

// Whether what lies at A's address is found in B, but not at B's. It searches all of B's memory.
bool is_another_thing(const Alignment& alignment, Both<Address> addresses);

// When the runs have ended, clears the suspects that the CPU never used as addresses, but whose
// stores look like pointers to moved things.
void clear_stored_pointers(Alignment& alignment);

}  // namespace latchtrace::match
