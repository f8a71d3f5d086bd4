#pragma once

#include <span>
#include "diff/both.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Whether the same instructions read the same from the latches in both runs, and the same code is
// at work as they end. If so, a walk through them would find no collision that differs and no hang,
// which is all that it adds to the outputs. Only the last frames are decoded.
bool take_same_course(Both<const Trace*> traces, std::span<const Both<Address>> twins);

}  // namespace latchtrace
