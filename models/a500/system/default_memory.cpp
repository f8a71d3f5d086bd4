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

void keep_memory_of(const Header& header, Settings& settings) {
  if (!header.firmware.empty()) settings.emplace(announced_ram, "no");
}

// Slow RAM comes before fast, which would change the program's pace.
bool refit_memory(LaunchRequest& request, MemoryNeed need) {
  auto& settings = request.settings;
  if (has_chosen_memory(settings)) return false;
  const auto before = settings;
  const auto is = [&](const char* name, std::string_view size) {
    return before.contains(name) && before.at(name) == size;
  };
  const bool is_only_chip = need == MemoryNeed::OnlyChip || is(refitted_ram, "only-chip");
  if (is_only_chip) settings["slow-ram"] = settings["fast-ram"] = "0";
  if (is_only_chip || need == MemoryNeed::MoreChip) {
    settings["chip-ram"] = before.contains("chip-ram") ? "2048" : "1024";
  } else if (is("slow-ram", "1536")) {
    settings["fast-ram"] = "8192";
  } else {
    settings["slow-ram"] = "1536";
  }
  if (settings == before) return false;
  settings[refitted_ram] = is_only_chip ? "only-chip" : "more";
  return true;
}

bool undo_refit(LaunchRequest& request) {
  if (!request.settings.contains(refitted_ram)) return false;
  std::erase_if(request.settings,
                [](const auto& setting) { return setting.first.ends_with("-ram"); });
  settle_memory(request);
  return true;
}

bool follow_refit(const Header& header, Settings& settings) {
  if (!header.settings.contains(refitted_ram) || has_chosen_memory(settings)) return false;
  for (const auto& setting : header.settings) {
    if (setting.first.ends_with("-ram")) settings.insert(setting);
  }
  return true;
}

bool display_strayed(const Header& header) {
  return setting_of(header.settings, refitted_ram) == "only-chip";
}

std::string remark_on_memory(const Settings& settings) {
  const auto reason = settings.find(refitted_ram);
  if (reason == settings.end()) return "";
  std::string options;
  for (const auto& [name, size] : settings) {
    if (name == "chip-ram" || name == "slow-ram" || name == "fast-ram")
      options += fmt::format(" --{} {}", name, size);
  }
  return fmt::format(
      "[the program {}, so it was given{}]\n",
      reason->second == "more" ? "ran out of memory" : "had its display outside chip RAM", options);
}

bool has_chosen_memory(const Settings& settings) {
  if (settings.contains(refitted_ram)) return false;
  if (setting_of(settings, announced_ram) == "default") return false;
  return settings.contains("chip-ram") || settings.contains("slow-ram") ||
         settings.contains("fast-ram");
}

}  // namespace latchtrace::a500
