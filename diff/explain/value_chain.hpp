#pragma once

// Follows a value that differs back through registers and stores. Each chain begins with where the
// runs first differed, and goes on with the stores that carried the difference, in order of time.

#include "diff/explain/run_pair.hpp"

namespace latchtrace {

// From two corresponding executions of an instruction. Empty if they worked on the same values in
// the same way.
std::vector<Cause> chain_to_instruction(RunPair& runs, Both<Moment> steps);

// From a value in memory, as each run had it before a step.
std::vector<Cause> chain_to_memory(RunPair& runs, Both<Datum> data, Both<Moment> before);

// The word in the Copper's list that a MOVE writes.
inline Datum copper_operand(const CopperWrite& write) { return {write.source + 2, write.value, 2}; }

}  // namespace latchtrace
