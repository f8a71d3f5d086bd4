#include "models/c64/system/firmware.hpp"

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "models/c64/media/bytes.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::string_view open_roms_folder = "/usr/share/open-roms/C64";
constexpr std::size_t large_rom_size = sizeof(Roms::kernal);

// open-roms names its files for their roles.
std::filesystem::path open_rom_path(std::string_view role) {
  return std::filesystem::path(open_roms_folder) / role;
}

bool open_rom_is_installed(std::string_view role) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(open_rom_path(role), ignored);
}

// Every KERNAL has the same table of jumps at its end.
bool is_kernal(ByteView rom) {
  constexpr std::size_t load_entry = 0x1fd5;
  constexpr std::size_t reset_address = 0x1ffc;
  constexpr std::uint8_t jmp = 0x4c;
  return rom[load_entry] == jmp && word_at(rom, reset_address) >= 0xe000;
}

// Every DOS for the 1541 starts at the same address.
bool ends_as_drive_rom(ByteView rom) { return word_at(rom, rom.size() - 4) == 0xeaa0; }

class RomSockets {
 public:
  [[nodiscard]] bool has(std::string_view role) const {
    return std::ranges::count(set_.names, role, &Firmware::role) != 0;
  }

  void insert_users(const NamedFile& file) {
    const ByteView bytes = file.bytes;
    if (bytes.size() == sizeof(Roms::characters)) {
      insert("chargen", file, bytes);
    } else if (bytes.size() == 2 * large_rom_size && ends_as_drive_rom(bytes)) {
      insert(drive_rom_role, file, bytes);
    } else if (bytes.size() == large_rom_size) {
      if (ends_as_drive_rom(bytes))
        fail("{}: it is the upper half of a 1541's ROM: join both halves into one file", file.name);
      insert(is_kernal(bytes) ? "kernal" : "basic", file, bytes);
    } else if (bytes.size() == 2 * large_rom_size && is_kernal(bytes.last(large_rom_size))) {
      insert("basic", file, bytes.first(large_rom_size));
      insert("kernal", file, bytes.last(large_rom_size));
    } else {
      fail(
          "{}: not a C64 ROM: the KERNAL and BASIC have 8192 bytes each, the character ROM 4096 "
          "and a 1541's 16384; this has {}, and is none of them",
          file.name, bytes.size());
    }
  }

  void insert_open_rom(std::string_view role) {
    if (!open_rom_is_installed(role)) {
      fail(
          "the program needs firmware, and {} is missing: install the package open-roms, or give "
          "ROM images with --rom",
          open_rom_path(role).string());
    }
    const NamedFile file{fmt::format("open-roms {}", role),
                         read_file(open_rom_path(role), large_rom_size)};
    insert(role, file, file.bytes);
    set_.names.back().chosen_by_user = false;
  }

  RomSet take() {
    std::ranges::sort(set_.names, {}, &Firmware::role);
    return std::move(set_);
  }

 private:
  void insert(std::string_view role, const NamedFile& file, ByteView bytes) {
    if (has(role)) fail("{}: there is already a {} ROM", file.name, role);
    std::span<std::uint8_t> socket = set_.roms.characters;
    if (role == "kernal") socket = set_.roms.kernal;
    if (role == "basic") socket = set_.roms.basic;
    if (role == drive_rom_role) socket = set_.drive.emplace();
    if (bytes.size() != socket.size())
      fail("{}: a {} ROM has {} bytes", file.name, role, socket.size());
    std::ranges::copy(bytes, socket.begin());
    set_.names.push_back({.role = std::string(role),
                          .name = std::filesystem::path(file.name).filename(),
                          .hash = hash_of(file.bytes),
                          .chosen_by_user = true});
  }

  RomSet set_;
};

}  // namespace

bool has_kernal(const std::vector<NamedFile>& user_roms) {
  return std::ranges::any_of(user_roms, [](const NamedFile& rom) {
    return rom.bytes.size() >= large_rom_size &&
           is_kernal(ByteView(rom.bytes).last(large_rom_size));
  });
}

RomSet no_firmware() {
  RomSockets sockets;
  if (open_rom_is_installed("chargen")) sockets.insert_open_rom("chargen");
  RomSet set{.roms = sockets.take().roms};
  set.roms.characters_are_stand_ins = true;
  set.roms.absent = true;
  return set;
}

RomSet load_firmware(const std::vector<NamedFile>& user_roms) {
  RomSockets sockets;
  for (const NamedFile& file : user_roms) sockets.insert_users(file);
  if (sockets.has("kernal") != sockets.has("basic")) {
    fail("a KERNAL and its BASIC ROM call into each other, so --rom must give both; {} is missing",
         sockets.has("kernal") ? "BASIC" : "the KERNAL");
  }
  const bool is_open_roms = !sockets.has("kernal");
  if (is_open_roms && sockets.has(drive_rom_role)) {
    fail(
        "Open ROMs garbles what it sends to a drive, so a 1541's ROM needs Commodore's KERNAL and "
        "BASIC too: give them with --rom");
  }
  const bool stand_ins = !sockets.has("chargen");
  for (const std::string_view role : {"kernal", "basic", "chargen"}) {
    if (!sockets.has(role)) sockets.insert_open_rom(role);
  }
  RomSet set = sockets.take();
  set.roms.characters_are_stand_ins = stand_ins;
  set.roms.kernal_is_stand_in = is_open_roms;
  return set;
}

}  // namespace latchtrace::c64
