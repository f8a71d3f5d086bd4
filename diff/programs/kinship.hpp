#pragma once

#include "diff/programs/pairing.hpp"

namespace latchtrace::programs {

// Whether most of each program has no counterpart in the other. What ran and a compiler's runtime
// are left aside, as unrelated programs share their start-up code.
bool are_unrelated(const Image& a, const Image& b, const Pairing& pairing);

}  // namespace latchtrace::programs
