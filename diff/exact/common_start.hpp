#pragma once

#include "analysis/moment.hpp"
#include "diff/both.hpp"
#include "schemas/trace.hpp"

namespace latchtrace::exact {

// Where two recordings of one program meet, when one of them began earlier: the first step of the
// other, and the step at which this one goes on most like it. Nothing if they never meet.
std::optional<Both<Moment>> find_common_start(const Trace& a, const Trace& b);

}  // namespace latchtrace::exact
