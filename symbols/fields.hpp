#pragma once

// Taking apart the lines of a symbol file.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/header.hpp"

namespace latchtrace {

using TextLines = std::span<const std::string_view>;

inline constexpr std::size_t max_name_size = 255;
// A trace's header has room for about as many names.
inline constexpr std::size_t max_symbol_file_lines = 1'000'000;

// Errors name the file.
std::vector<std::string_view> lines_of_symbol_file(const NamedFile& file);

// With or without `$` or `0x`.
std::optional<std::uint64_t> parse_bare_hex(std::string_view digits);
std::string file_name_of(std::string_view path);
// A linker's name as the source has it: `_ZN5Enemy4moveEh` is `Enemy.move`.
std::string source_name_of(std::string_view linked);

// Removes the text up to the first of `separators` from `text`, and that separator, and returns the
// text without the space around it.
std::string_view take_field(std::string_view& text, std::string_view separators);

}  // namespace latchtrace
