#pragma once

#include <utility>

#include "cli/commands.hpp"
#include "recorder/sources.hpp"
#include "workflows/compare.hpp"

namespace latchtrace::cli {

Source source_of(const TwoRuns& runs, Side side);

// Each with a progress bar, and a note for an option that had no effect.
Trace open_noting(const Source& source);
std::pair<Trace, Trace> open_noting(const TwoRuns& runs);

DiffOptions diff_options_of(const TwoRuns& runs);
Comparison compare_as_asked(const Trace& a, const Trace& b, const TwoRuns& runs,
                            bool wants_kinds = false);

}  // namespace latchtrace::cli
