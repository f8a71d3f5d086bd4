#include "models/a500/system/default_memory.hpp"

#include <algorithm>
#include <bit>

#include "models/a500/system/boot.hpp"

namespace latchtrace::a500 {

// AROS takes nearly a megabyte. It gets that as slow and chip RAM, in which code runs at the pace
// that it has on a plain A500, and fast RAM only for an executable that needs it.
void settle_memory(LaunchRequest& request) {
  constexpr std::uint32_t left_by_aros = 1024;  // KB, in one piece
  constexpr std::uint32_t most_fast = 8192;
  auto& settings = request.settings;
  if (request.roms.empty() || settings.contains(announced_ram)) return;
  settings.emplace(announced_ram, has_chosen_memory(settings) ? "chosen" : "default");
  if (std::ranges::none_of(request.roms, is_aros, &NamedFile::bytes)) return;

  std::uint32_t chip = 0;
  std::uint32_t other = 0;
  if (is_executable(request.program.bytes)) {
    for (const Hunk& hunk : parse_hunks(request.program.bytes, request.program.name)) {
      (hunk.memory == MemoryKind::Chip ? chip : other) += hunk.size / kilobyte;
    }
  }
  settings.emplace("chip-ram", chip > left_by_aros * 3 / 4 ? "2048" : "1024");
  settings.emplace("slow-ram", "1536");
  if (other > left_by_aros / 2)
    settings.emplace("fast-ram",
                     std::to_string(std::min(std::bit_ceil(other + left_by_aros), most_fast)));
}

void keep_memory_of(const Header& header, std::map<std::string, std::string>& settings) {
  if (!header.firmware.empty()) settings.emplace(announced_ram, "no");
}

bool has_chosen_memory(const std::map<std::string, std::string>& settings) {
  const auto origin = settings.find(announced_ram);
  if (origin != settings.end() && origin->second == "default") return false;
  return settings.contains("chip-ram") || settings.contains("slow-ram") ||
         settings.contains("fast-ram");
}

}  // namespace latchtrace::a500
