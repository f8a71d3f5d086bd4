#pragma once

// What a case says must be true, whatever its golden trace holds.

#include "models/model.hpp"
#include "schemas/trace.hpp"
#include "workflows/golden/failure.hpp"
#include "workflows/golden/suite.hpp"

namespace latchtrace::golden {

// Of the program, its sources and the firmware. These need no run.
void check_pins(const Case& tested, Failures& failures);

// How it ended, and what its memory and picture held.
void check_run(const Case& tested, const Trace& run, Failures& failures);

// These return what is wrong, or nothing.
std::string picture_mismatch(const ExpectedPicture& expected, const Picture& picture);
std::string divergence_mismatch(const ExpectedDivergence& expected, const DiffResult& from_other,
                                const Header& run);

}  // namespace latchtrace::golden
