#pragma once

#include <functional>
#include <string_view>

#include "schemas/trace.hpp"

namespace latchtrace::golden {

// A run as text for a code review: what was run, how it ended, and each change in what an
// instruction reads from a latch. It holds no cycle counts, so harmless edits leave it alone.
void write_outline(const Trace& trace, const std::function<void(std::string_view)>& write);

}  // namespace latchtrace::golden
