#pragma once

#include <vector>

#include "machines/machine.hpp"

namespace latchtrace {

// The usual one comes first.
std::vector<Machine> c64_machines();

// Whether it has the HMOS chips of the C64C: an 8565 or 8562, 8521 CIAs and an 8580.
bool has_hmos_chips(const Machine& machine);

// The C64 with the same clock and raster and the other kind of chips, or null.
const Machine* with_other_chips(const Machine& machine);

}  // namespace latchtrace
