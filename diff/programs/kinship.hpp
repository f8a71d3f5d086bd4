#pragma once

#include "diff/programs/pairing.hpp"

namespace latchtrace::programs {

// Whether most of each program has no counterpart in the other. A compiler's runtime is left aside,
// and so is what ran, if that was only start-up code which both have.
bool are_unrelated(const Image& a, const Image& b, const Pairing& pairing);

}  // namespace latchtrace::programs
