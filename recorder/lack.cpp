#include "recorder/lack.hpp"

#include "models/a500/system/default_memory.hpp"
#include "models/c64/c64.hpp"
#include "recorder/files_beside.hpp"

namespace latchtrace {

bool is_lack(const Error& error) {
  return dynamic_cast<const c64::FirmwareNeeded*>(&error) != nullptr ||
         dynamic_cast<const FilesWanted*>(&error) != nullptr ||
         dynamic_cast<const a500::MemoryNeeded*>(&error) != nullptr;
}

void make_up_for_lack(std::span<LaunchRequest* const> builds, const Restart& restart) {
  const std::string& program = builds.front()->program.name;
  const auto gives_any = [&](const auto& give) {
    if (std::filesystem::is_other(restart.output)) return false;
    bool has_given = false;
    for (LaunchRequest* request : builds) has_given |= give(*request);
    return has_given;
  };
  try {
    throw;
  } catch (const c64::FirmwareNeeded& need) {
    const auto give = [](LaunchRequest& request) {
      return request.settings.try_emplace("firmware", "open-roms").second;
    };
    if (!gives_any(give)) fail("{}: {}; give --firmware open-roms, or --rom", program, need.what());
  } catch (const FilesWanted& wanted) {
    const auto give = [&](LaunchRequest& request) {
      return wanted.add_own_to(request, restart.output);
    };
    if (!gives_any(give)) fail("{}: {}", program, wanted.what());
  } catch (const a500::MemoryNeeded& need) {
    const auto give = [&](LaunchRequest& request) {
      return a500::refit_memory(request, need.need());
    };
    if (!restart.may_refit_memory || !gives_any(give)) throw;
  }
}

std::string follow_refit(const LaunchRequest& request, RecordOptions& options) {
  a500::follow_refit({.settings = request.settings}, options.settings);
  return a500::remark_on_memory(request.settings);
}

}  // namespace latchtrace
