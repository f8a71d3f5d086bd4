#pragma once

// Data in two builds that may have moved everything.

#include "diff/explain/leads/lead_finder.hpp"

namespace latchtrace {

enum class Sameness : std::uint8_t { Same, ProbablySame, ProbablyOther, Other };

// Whether two addresses are the same place in the same thing, whatever it holds there.
Sameness sameness_of(LeadFinder& finder, Both<Address> address, Both<Cycle> when);

// For a byte that nothing has written, or else that was last read from a disk.
Lead lead_to_loaded_data(LeadFinder& finder, const ChipInput& input, bool from_disk,
                         const Path& path);

// The Point that a MOVE at `address` would have at that time.
Point copper_point(History& history, Address address, Address target, std::uint16_t value,
                   Cycle when);

}  // namespace latchtrace
