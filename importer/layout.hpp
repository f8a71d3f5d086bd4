#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace latchtrace::logs {

// Whether a line's registers are those before its instruction or after it.
enum class StateTime : std::uint8_t { Before, After };

// Whether a line's address is its instruction's own, or the one at which that left the PC.
enum class AddressOf : std::uint8_t { Own, Next };

// What a line's clock says of its instruction.
enum class ClockKind : std::uint8_t { Start, End, Length, PreviousLength, None };

// What the user says with `--layout`, for a log that leaves it open.
struct Layout {
  // "state=after,pc=3". Throws an Error that lists what may be said.
  static Layout parse(std::string_view text);

  // The role that the user gave to a column or signal of this name; else the name itself.
  [[nodiscard]] std::string_view renamed(std::string_view name) const;

  std::optional<StateTime> state;
  std::optional<AddressOf> addresses;
  std::optional<ClockKind> clock;
  std::map<std::string, std::string> sources;  // for each role, a name or a position
};

}  // namespace latchtrace::logs
