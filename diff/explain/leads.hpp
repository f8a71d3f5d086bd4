#pragma once

// From an output that differs back to the CPU's stores, or to the bytes that were loaded.

#include <optional>
#include <string>
#include <vector>

#include "diff/finding.hpp"
#include "diff/outputs/judgement.hpp"

namespace latchtrace {

struct Lead {
  // Each run's last CPU store to the thing that differs, before the output used it; "never" if that
  // run made none. These Moments carry no address.
  Both<Moment> stores{};
  // Where no CPU store made the difference: the data as loaded, or read from disk. The Point has
  // the time of its use, and `pc` and `address` are the first byte that differs. For an instruction
  // of the Copper it is `by_copper`, and missing in a run that lacks the instruction.
  Both<std::optional<Point>> loaded;
  Both<AddressRange> extent{};  // of the edited stretch, in each run that has `loaded`
  // Both runs store the same value, one of them only after the output has used it. `stores` has
  // that one too.
  bool late = false;
  Side behind = Side::B;    // that one
  std::vector<Cause> path;  // from the store or the data to the output, in order of time
};

// A handful at most, the likeliest first. None for a collision or an end, or if a picture's runs
// cannot be run again. Occurrences in the Points are not counted.
std::vector<Lead> leads_to(const Trace& a, const Trace& b, const OutputDifference& difference,
                           const Both<std::vector<std::string>>& roms);

}  // namespace latchtrace
