#pragma once

// Keys by name, as InputEvent::code numbers them.

#include <optional>
#include <string_view>
#include <vector>

#include "machines/machine.hpp"
#include "schemas/frame.hpp"

namespace latchtrace {

// `name` is in lower case.
std::optional<std::int32_t> find_key(Family family, std::string_view name);
// Empty if no key has that code.
std::string_view key_name(Family family, std::int32_t code);

// The keys to hold for one character, Shift first; none if it cannot be typed.
std::vector<std::int32_t> keys_for_character(Family family, char character);

}  // namespace latchtrace
