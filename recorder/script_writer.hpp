#pragma once

#include <span>
#include <string>

#include "schemas/header.hpp"

namespace latchtrace {

// A script that gives these events, with a line for each stretch in which a device stays as it is.
// Its frames count from `origin`.
std::string script_lines(std::span<const InputEvent> events, Family family,
                         std::uint64_t origin = 0);

}  // namespace latchtrace
