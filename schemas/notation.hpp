#pragma once

// Addresses, ranges and positions as users type them. Each parser throws an Error that quotes the
// text and says what it takes.

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

// A number, `symbol`, `symbol+4`, `hunk0+0x1a4`, or the name of a chip register.
Address parse_address(std::string_view text, const Header& header);

// `ADDRESS:LENGTH`, `ADDRESS..ADDRESS`, or one address.
AddressRange parse_range(std::string_view text, const Header& header);

struct Position {
  enum class Kind : std::uint8_t { Execute, Write, Frame, Cycle, Instruction };
  Kind kind = Kind::Frame;
  std::uint64_t value = 0;  // an address for the first two kinds

  bool operator==(const Position&) const = default;
};

// `ADDRESS` or `write:ADDRESS`.
Position parse_event(std::string_view text, const Header& header);

// An event, `frame:N`, `cycle:N` or `instruction:N`.
Position parse_position(std::string_view text, const Header& header);

// The first step of `frame` that is at or after `position`; for `write:`, the step that writes.
std::optional<std::size_t> find_step(const Frame& frame, Position position);

}  // namespace latchtrace
