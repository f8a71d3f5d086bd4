#include "workflows/html/markup.hpp"

namespace latchtrace::html {

std::string escaped(std::string_view text) {
  constexpr std::string_view special = "<>&\"'";
  std::string result;
  for (const char c : text) {
    if (special.find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return result;
}

}  // namespace latchtrace::html
