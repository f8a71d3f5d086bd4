#pragma once

#include "diff/match/study.hpp"

namespace latchtrace::align {

// The ledger's candidates that stand, one for each place, in order of their first divergence.
std::vector<Candidate> standing_candidates(const Study& study);

// `names` are the runs', for details.
std::vector<Finding> findings_of(const Study& study, const std::vector<Candidate>& candidates,
                                 Both<std::string_view> names);

}  // namespace latchtrace::align
