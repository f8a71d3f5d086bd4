#pragma once

#include <string_view>
#include <vector>

#include "schemas/header.hpp"

namespace latchtrace {

inline constexpr std::size_t max_input_script_size = 16U << 20U;
inline constexpr std::size_t max_input_events = 1'000'000;

// The language is in docs/commands.md. Events come in order of frames. Errors name `file` and the
// line.
std::vector<InputEvent> parse_input_script(ByteView text, std::string_view file, Family family);

// "joy2 up+fire", "key space down"
std::string describe(const InputEvent& event, Family family);

}  // namespace latchtrace
