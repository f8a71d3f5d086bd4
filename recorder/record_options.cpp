#include "recorder/record_options.hpp"

namespace latchtrace {

RecordOptions RecordOptions::overridden_by(const RecordOptions& other) const {
  const auto prefer = [](const auto& first, const auto& second) {
    return first.empty() ? second : first;
  };
  RecordOptions merged{.machine = prefer(other.machine, machine),
                       .frames = other.frames ? other.frames : frames,
                       .until = prefer(other.until, until),
                       .symbols = prefer(other.symbols, symbols),
                       .input = prefer(other.input, input),
                       .entry = prefer(other.entry, entry),
                       .roms = prefer(other.roms, roms),
                       .disks = prefer(other.disks, disks),
                       .folder = prefer(other.folder, folder),
                       .pokes = prefer(other.pokes, pokes),
                       .settings = other.settings,
                       .may_use_own_roms = may_use_own_roms && other.may_use_own_roms};
  merged.settings.insert(settings.begin(), settings.end());
  return merged;
}

}  // namespace latchtrace
