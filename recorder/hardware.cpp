#include "recorder/hardware.hpp"

#include "models/a500/system/boot.hpp"
#include "models/a500/system/default_memory.hpp"
#include "models/c64/system/first_model.hpp"

namespace latchtrace {

void settle_hardware(LaunchRequest& request) {
  switch (request.machine->family) {
    case Family::C64:
      return;
    case Family::A500:
      return a500::settle_memory(request);
  }
}

void keep_hardware_of(const Header& header, Settings& settings) {
  for (const auto& setting : header.settings) {
    if (setting.first.ends_with("-ram") || setting.first == c64::plain_open_roms)
      settings.insert(setting);
  }
  switch (header.machine->family) {
    case Family::C64:
      if (header.model == c64::first_model_name && !header.firmware.empty())
        settings.emplace(c64::plain_open_roms, "yes");
      return;
    case Family::A500:
      a500::keep_entry_of(header, settings);
      return a500::keep_memory_of(header, settings);
  }
}

bool other_memory_may_help(const Error& error, const Settings& settings) {
  return dynamic_cast<const a500::MemoryNeeded*>(&error) != nullptr &&
         !a500::has_chosen_memory(settings);
}

bool take_fitted_memory(const Header& header, Settings& settings) {
  return a500::follow_refit(header, settings);
}

bool memory_hides_a_fault(const Header& header) { return a500::display_strayed(header); }

}  // namespace latchtrace
