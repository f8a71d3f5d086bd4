#pragma once

#include "analysis/moment.hpp"
#include "diff/both.hpp"
#include "diff/diff.hpp"

namespace latchtrace {

// The options that narrow a diff, resolved in each trace.
struct Scope {
  Both<std::vector<AddressRange>> ignored;
  Both<Moment> from;           // "never" to compare from the start
  bool from_is_event = false;  // so that the two moments correspond
};

// Throws an Error for a name that neither trace has, or a position that one never reaches.
Scope scope_of(const Trace& a, const Trace& b, const DiffOptions& options);

}  // namespace latchtrace
