#pragma once

#include <vector>
#include "diff/finding.hpp"

namespace latchtrace {

// What a loop that never ends waits for, and why that does not come.
std::vector<Cause> reason_for_hang(const Trace& trace, Side side, Moment in_the_loop);

}  // namespace latchtrace
