#pragma once

#include <vector>

#include "machines/machine.hpp"

namespace latchtrace {

// The usual one comes first.
std::vector<Machine> c64_machines();

}  // namespace latchtrace
