#pragma once

// What a programmer needs to hear about a place in a run, beyond the values there.

#include <vector>

#include "analysis/history.hpp"
#include "diff/finding.hpp"

namespace latchtrace {

// Of a finding's points, each only if it holds in one run and not in the other: the Blitter was
// busy, the decimal flag was set, an instruction crossed a page, a pointer lies outside chip RAM.
// Occurrences in the Points are not counted.
std::vector<Cause> circumstances_of(const Trace& a, const Trace& b, const Finding& finding);
std::vector<Cause> circumstances_of(Both<History>& runs, const Finding& finding);

// What a loop that never ends waits for, and why that does not come.
std::vector<Cause> reason_for_hang(const Trace& trace, Side side, Moment in_the_loop);

}  // namespace latchtrace
