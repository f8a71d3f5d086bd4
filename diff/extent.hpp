#pragma once

#include "diff/diff.hpp"

namespace latchtrace {

// Notes what of two runs was not compared or never happened, and whether the diff is complete.
void note_extent(Both<const Trace*> traces, DiffResult& result);

}  // namespace latchtrace
