#pragma once

#include "models/c64/media/media.hpp"
#include "models/c64/system/autostart.hpp"

namespace latchtrace::c64 {

// How to get from power-on to the program. start_up.hpp has a function for each command.
struct Plan {
  enum class Command : std::uint8_t { Reset, Sys, Load, Hook, SlowLoad, Run };

  Command command = Command::Reset;
  std::optional<Address> entry;  // nothing if only the firmware knows the way
  bool basic_goes_on = false;
  std::optional<Autostart> autostart;
};

// `entry` is the user's. Without the user's KERNAL, the firmware is Open ROMs or none.
Plan plan_for(const Medium& medium, std::optional<Address> entry, bool has_users_kernal);

}  // namespace latchtrace::c64
