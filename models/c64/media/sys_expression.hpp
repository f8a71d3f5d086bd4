#pragma once

#include <optional>
#include <string_view>

#include "models/c64/media/program.hpp"

namespace latchtrace::c64 {

// Removes the address after a SYS from the start of `text`, which is tokenised and has no spaces.
// It knows numbers, pi, brackets, + - * / ^, and PEEK of BASIC's pointers to `program` and of the
// program itself. Nothing if the expression needs more, or gives no address.
std::optional<Address> take_sys_address(std::string_view& text, const Program& program);

}  // namespace latchtrace::c64
