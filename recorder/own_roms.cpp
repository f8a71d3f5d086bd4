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

std::vector<std::string> own_rom_paths(Family family) {
  const char* value = std::getenv(own_roms_variable(family));
  std::istringstream list(value != nullptr ? value : "");
  std::vector<std::string> paths;
  for (std::string item; std::getline(list, item, ':');) {
    if (!trimmed(item).empty()) paths.emplace_back(trimmed(item));
  }
  return paths;
}

std::vector<std::string> own_roms(Family family) {
  std::vector<std::string> paths = own_rom_paths(family);
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored))
      fail("{}: {} lists it, but it is not a file", path, own_roms_variable(family));
  }
  return paths;
}

}  // namespace latchtrace
