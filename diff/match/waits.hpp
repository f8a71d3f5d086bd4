#pragma once

// Loops that only wait, and that may spin another number of times in each run.

#include "diff/match/branch_divergence.hpp"
#include "diff/match/values.hpp"

namespace latchtrace::match {

struct Wait {
  Side side = Side::A;       // that is still waiting
  std::vector<Site*> sites;  // of one turn, the comparison last
  bool stores = false;
  bool only_counts = false;
};

// Whether the runs parted because one left a wait loop before the other.
std::optional<Wait> find_wait(const Context& context, const BranchDivergence& divergence);

// Takes the waiting run out of its loop, or to its end.
void spin(const Wait& wait, Context& context, Values& values);

// The steps in a turn, if a short loop that only polls begins at the cursor; otherwise 0.
std::uint8_t poll_period(const Cursor& head);

// Of a loop that waits for a collision, only the last reads correspond.
struct LatchWait {
  bool both_wait = false;
  Side side = Side::A;
  std::uint64_t steps = 0;  // that `side` makes before its last read
};

LatchWait find_latch_wait(const Context& context);

}  // namespace latchtrace::match
