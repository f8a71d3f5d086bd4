#pragma once

#include "diff/diff.hpp"
#include "diff/scope.hpp"

namespace latchtrace::exact {

// Compares one program on two emulators, past each difference. It fills in the kinds of difference,
// and the sites of those that are not known, with their occurrences and context.
void compare_emulators(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
                       DiffResult& result);

// Makes kinds of the findings that come from the chips' own events or from the pictures, and takes
// out those that are known.
void name_other_kinds(const DiffOptions& options, DiffResult& result);

// An alignment puts a poll that ends sooner down to timing. This adds to its result the chip reads
// that differ although the clocks agree, up to where the code differs.
void add_chip_reads(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
                    DiffResult& result);

}  // namespace latchtrace::exact
