#pragma once

// What a programmer needs to hear about a place in a run, beyond the values there.

#include <vector>

#include "analysis/history.hpp"
#include "diff/finding.hpp"

namespace latchtrace {

// Of a finding's points, each only if it holds in one run and not in the other: the Blitter was
// busy, the decimal flag was set, an instruction crossed a page, a pointer lies outside chip RAM.
// Occurrences in the Points are not counted.
std::vector<Cause> circumstances_of(Both<History>& runs, const Finding& finding);

}  // namespace latchtrace
