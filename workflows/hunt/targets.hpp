#pragma once

// The code that a search steers for, going by the programs alone.

#include <unordered_map>

#include "diff/both.hpp"
#include "schemas/trace.hpp"

namespace latchtrace::hunt {

// How many branches lie between an instruction and the nearest target, for those that lead to one.
using Distances = std::unordered_map<Address, unsigned>;

struct Targets {
  std::vector<Address> instructions;
  Distances distances;
  bool are_all = false;  // the builds differ nowhere else, in no data and no packed code
};

// In each build: its edited instructions, and those on either side of what only the other has.
Both<Targets> targets_of_edits(const Trace& a, const Trace& b);

Targets target_at(const Trace& run, Address pc);

}  // namespace latchtrace::hunt
