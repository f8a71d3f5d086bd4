#pragma once

#include "diff/explain/runs_in_question.hpp"

namespace latchtrace {

// Patches that make the runs alike at a place where a difference came in.
using Remedy = Both<std::vector<Loan>>;

// Empty if there is no simple one.
Remedy remedy_for(const RunsInQuestion& runs, const match::Suspect& suspect);
// The same for bytes that were loaded.
Remedy remedy_for(const RunsInQuestion& runs, Both<Address> first, std::uint32_t size);

}  // namespace latchtrace
