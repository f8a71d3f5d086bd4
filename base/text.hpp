#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace {

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteView as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
// False if the text does not begin so, in any letter case.
bool remove_prefix(std::string_view& text, std::string_view prefix);

// `$d01e`, `0xd01e` or `53278`.
std::optional<std::uint64_t> parse_number(std::string_view text);

// The lines of a text file, without a UTF-8 byte order mark or line ends (LF, CRLF or CR).
// Throws, naming `file`, if it is not 8-bit text.
std::vector<std::string_view> text_lines(ByteView bytes, std::string_view file);

// Valid UTF-8 with control characters and stray bytes written as \xNN, so that a name from a file
// cannot drive a terminal or break JSON.
std::string printable(std::string_view text);

}  // namespace latchtrace
