#pragma once

// Whether two runs that have come to different instructions did so because of a comparison.

#include "diff/match/context.hpp"
#include "diff/match/study.hpp"

namespace latchtrace::align {

struct Parting {
  Both<Moment> comparison;
  Both<const Site*> comparison_site{};  // null for a run that made none
  Both<Moment> branch;                  // "never" for a run that has no branch on it
  Origin origin = Origin::None;         // of the flags, if they differed
  Link* link = nullptr;                 // of the sites that the runs came to
};

// Remembers a parting in the sites' link, since the same one tends to recur. If it cannot tell
// before one run has passed an added instruction, it links the sites so that the walk skips that.
std::optional<Parting> find_parting(Study& study, const Context& context);

}  // namespace latchtrace::align
