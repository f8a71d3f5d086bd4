#pragma once

#include "diff/match/alignment.hpp"
#include "diff/match/cursor.hpp"

namespace latchtrace::match {

// How many working instructions each run executes before the two are at corresponding ones again.
using Gap = Both<std::uint64_t>;

// Looks for the place where the code's two ways meet: not inside a routine that both happen to
// call, and not in another turn of a loop around them. `comparison` is where they parted, if known.
// Nothing if they do not meet within `farthest` instructions; their ends count as meeting if
// `ends_meet`.
std::optional<Gap> find_rejoin(Alignment& alignment, const Both<Cursor>& at,
                               Both<Moment> comparison, bool ends_meet, std::uint64_t farthest);

}  // namespace latchtrace::match
