#pragma once

// Filling in the parts of a finding that are only for reading.

#include "analysis/operands.hpp"
#include "diff/correspondence.hpp"

namespace latchtrace {

void set_access(Point& point, const Header& header, const Datum& datum);

// "bhs taken -> boxes_apart"
std::string branch_outcome(const Header& header, const Frame& frame, std::size_t step);

// The instructions around a finding that has both its points.
std::vector<ContextRow> context_of(const Finding& finding, const Trace& a, const Trace& b,
                                   const Correspondence& maps);

}  // namespace latchtrace
