#pragma once

// Turning off a rule, or its findings at one place.

#include "lint/lint.hpp"

namespace latchtrace {

struct Silence {
  LintRule rule = LintRule::NeverAcknowledged;
  std::string place;  // as typed; empty for everywhere
};

// "RULE" or "RULE at PLACE". A place is a routine, an address, a range or `FILE:LINE`.
// Throws an Error that lists the rules.
Silence parse_silence(std::string_view text);

// Removes the findings that have either of their instructions at such a place, and counts them.
// A place that this program lacks matches nothing, so that one list can serve several programs.
std::size_t remove_silenced(std::vector<LintFinding>& findings, std::span<const Silence> silences,
                            const Header& header);

}  // namespace latchtrace
