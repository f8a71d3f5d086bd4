#include <algorithm>
#include <bit>

#include "models/c64/media/bytes.hpp"
#include "models/c64/media/media.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::size_t smallest_cartridge_rom = 0x1000;
constexpr Address ultimax_window = 0xe000;

// Dumps from a monitor begin with their address, as a PRG does.
ByteView without_load_address(ByteView bytes) {
  return bytes.size() % smallest_cartridge_rom == 2 ? bytes.subspan(2) : bytes;
}

}  // namespace

bool is_raw_cartridge(ByteView bytes, bool named_as_rom) {
  const ByteView rom = without_load_address(bytes);
  if (rom.size() < smallest_cartridge_rom || rom.size() % smallest_cartridge_rom != 0) return false;
  if (Cartridge::has_signature(rom)) return true;
  return named_as_rom && std::has_single_bit(bytes.size()) &&
         word_at(rom, rom.size() - 4) >= ultimax_window;
}

Cartridge parse_raw_cartridge(ByteView bytes) {
  const ByteView rom = without_load_address(bytes);
  if (rom.size() > 2 * Cartridge::window_size) {
    fail(
        "it is a raw cartridge image of {} KB, which does not say how its banks are switched: "
        "make a CRT file of it",
        rom.size() / 1024);
  }
  const bool has_two_roms = rom.size() > Cartridge::window_size;
  const bool is_ultimax = !Cartridge::has_signature(rom);
  Cartridge::Bank bank{};
  Cartridge::fill_window(bank.low, rom);
  Cartridge::fill_window(bank.high, rom.subspan(has_two_roms ? Cartridge::window_size : 0));
  return {
      Cartridge::Kind::Normal, {.game = is_ultimax || has_two_roms, .exrom = !is_ultimax}, {bank}};
}

}  // namespace latchtrace::c64
