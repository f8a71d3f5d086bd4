#pragma once

#include "diff/match/alignment.hpp"

namespace latchtrace::match {

// The candidates that stand, one for each place, in order of their first divergence.
std::vector<Candidate> standing_candidates(const Alignment& alignment);

// `names` are the runs', for details.
std::vector<Finding> findings_of(const Alignment& alignment,
                                 const std::vector<Candidate>& candidates,
                                 Both<std::string_view> names);

}  // namespace latchtrace::match
