#pragma once

#include <span>

#include "diff/correspondence.hpp"
#include "diff/finding.hpp"

namespace latchtrace {

// Fills in each finding's `causes`, the most telling first. It reads backwards from the finding and
// only as far as the causes lie, so its cost does not grow with the length of the runs.
void explain(const Trace& a, const Trace& b, const Correspondence& maps,
             std::span<Finding* const> findings);

}  // namespace latchtrace
