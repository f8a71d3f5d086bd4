#include "diff/finding.hpp"

namespace latchtrace {

std::string_view name_of(Finding::Kind kind) {
  constexpr std::string_view names[] = {"comparison", "latchRead", "write", "timing",
                                        "flow",       "picture",   "sound"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Cause::Kind kind) {
  constexpr std::string_view names[] = {"value",    "code",  "data",      "timing",
                                        "hardware", "input", "experiment"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace latchtrace
