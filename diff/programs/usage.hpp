#pragma once

// Whether a run took notice of its input.

#include <functional>

#include "schemas/trace.hpp"

namespace latchtrace::programs {

// Whether this read is the program looking at its input. `by_firmware` is asked only if it matters.
bool takes_input(const Machine& machine, Access read, const std::function<bool()>& by_firmware);

// Whether input was given, and the program read no port and took no key from then on.
bool left_input_unread(const Trace& trace);

}  // namespace latchtrace::programs
