#pragma once

#include "diff/explain/leads/lead_finder.hpp"

namespace latchtrace {

// As OutputDifference has them. One of the changes must be there.
void follow_sound(LeadFinder& finder, Both<std::uint64_t> frames,
                  const Both<std::optional<TimedSound>>& changes);

}  // namespace latchtrace
