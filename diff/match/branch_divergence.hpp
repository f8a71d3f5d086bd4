#pragma once

// Whether two runs that have come to different instructions did so because of a comparison.

#include "diff/match/alignment.hpp"
#include "diff/match/context.hpp"

namespace latchtrace::match {

struct BranchDivergence {
  Both<Moment> comparison;
  Both<const Site*> comparison_site{};  // null for a run that made none
  Both<Moment> branch;                  // "never" for a run that has no branch on it
  Taint taint = Taint::None;            // of the flags, if they differed
  Link* link = nullptr;                 // of the sites that the runs came to
};

// Remembers a divergence in the sites' link, since the same one tends to recur. If it cannot tell
// before one run has passed an added instruction, it links the sites so that the walk skips that.
std::optional<BranchDivergence> find_divergence(Alignment& alignment, const Context& context);

}  // namespace latchtrace::match
