#pragma once

#include <vector>

#include "models/c64/c64.hpp"
#include "models/launch.hpp"

namespace latchtrace::c64 {

struct RomSet {
  Roms roms;
  std::vector<Firmware> names;
  std::optional<std::array<std::uint8_t, 0x4000>> drive;  // a 1541's

  [[nodiscard]] bool is_open_roms() const { return roms.kernal_is_stand_in; }
};

inline constexpr std::string_view drive_rom_role = "1541";

bool has_kernal(const std::vector<NamedFile>& user_roms);
// No ROM that a program can read. Pictures borrow the glyphs of open-roms if it is installed.
RomSet no_firmware();
// The user's images, told apart by their content, and open-roms for the rest.
RomSet load_firmware(const std::vector<NamedFile>& user_roms);

}  // namespace latchtrace::c64
