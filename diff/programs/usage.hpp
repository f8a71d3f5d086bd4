#pragma once

// What a run took notice of, where its index does not say.

#include <functional>
#include <span>
#include <vector>

#include "schemas/trace.hpp"

namespace latchtrace::programs {

// For each range, whether the CPU or a chip read it. They are in order and do not overlap.
std::vector<bool> were_read(const Trace& trace, std::span<const AddressRange> ranges);

// Whether this read is the program looking at its input. `by_firmware` is asked only if it matters.
bool takes_input(const Machine& machine, Access read, const std::function<bool()>& by_firmware);

// Whether input was given, and the program read no port and took no key from then on.
bool left_input_unread(const Trace& trace);

}  // namespace latchtrace::programs
