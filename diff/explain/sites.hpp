#pragma once

// From the matcher's candidates to findings that can be read.

#include "diff/match/differences.hpp"

namespace latchtrace {

// One for each place, in order of their first divergence, with the counts of all.
std::vector<match::Candidate> one_for_each_place(std::vector<match::Candidate> candidates,
                                                 const Correspondence& maps);

// `names` are the runs', for details.
std::vector<Finding> findings_of(Both<const Trace*> traces,
                                 const std::vector<match::Candidate>& candidates,
                                 Both<std::string_view> names);

}  // namespace latchtrace
