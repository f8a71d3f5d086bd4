#pragma once

#include "schemas/trace.hpp"

namespace latchtrace {

// Whether, about that frame, some loop waits for an interrupt handler to change this byte.
bool is_awaited_flag(const Trace& trace, Address address, std::uint64_t frame);

}  // namespace latchtrace
