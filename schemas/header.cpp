#include "schemas/header.hpp"

namespace latchtrace {

std::string_view setting_of(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? std::string_view() : found->second;
}

std::string_view name_of(StopReason reason) {
  constexpr std::string_view names[] = {"frames", "until",       "exit",
                                        "crash",  "interrupted", "endOfLog"};
  return names[static_cast<std::size_t>(reason)];
}

std::string_view this_producer() { return "latchtrace " LATCHTRACE_VERSION; }

}  // namespace latchtrace
