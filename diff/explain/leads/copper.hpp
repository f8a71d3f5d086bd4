#pragma once

#include "diff/explain/leads/lead_finder.hpp"

namespace latchtrace {

// For a register that the Copper of `side` wrote last. Returns whether that gave a lead.
bool follow_copper_move(LeadFinder& finder, const ChipInput& input, Side side, const Write& move,
                        const Path& path);

}  // namespace latchtrace
