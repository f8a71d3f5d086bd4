#pragma once

#include <span>

#include "diff/correspondence.hpp"
#include "diff/finding.hpp"

namespace latchtrace {

// Puts each finding's circumstances before the `causes` that it has, and what it finds by going
// back after them. It reads only as far as the causes lie, so its cost does not grow with the
// length of the runs.
void explain(const Trace& a, const Trace& b, const Correspondence& maps,
             std::span<Finding* const> findings);

}  // namespace latchtrace
