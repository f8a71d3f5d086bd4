#include "recorder/own_roms.hpp"

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace {

const char* own_roms_variable(Family family) {
  switch (family) {
    case Family::C64:
      return "LATCHTRACE_C64_ROMS";
    case Family::A500:
      return "LATCHTRACE_A500_ROMS";
  }
  std::abort();
}

std::vector<std::string> own_roms(Family family) {
  const char* variable = own_roms_variable(family);
  const char* value = std::getenv(variable);
  std::istringstream list(value != nullptr ? value : "");
  std::vector<std::string> paths;
  for (std::string item; std::getline(list, item, ':');) {
    const std::string path(trimmed(item));
    if (path.empty()) continue;
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored))
      fail("{}: {} lists it, but it is not a file", path, variable);
    paths.push_back(path);
  }
  return paths;
}

}  // namespace latchtrace
