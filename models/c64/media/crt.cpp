#include <algorithm>
#include <bit>

#include "models/c64/media/bytes.hpp"
#include "models/c64/media/media.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::size_t crt_header_size = 0x40;
constexpr std::size_t crt_header_length = 0x10;
constexpr std::size_t crt_hardware_type = 0x16;
constexpr std::size_t crt_exrom = 0x18;
constexpr std::size_t crt_game = 0x19;

constexpr std::size_t chip_header_size = 0x10;
constexpr std::size_t chip_packet_length = 0x04;
constexpr std::size_t chip_bank = 0x0a;
constexpr std::size_t chip_address = 0x0c;
constexpr std::size_t chip_size = 0x0e;

constexpr std::size_t max_banks = 128;
constexpr std::size_t flash_banks = 64;
constexpr std::size_t largest_ocean_banks = 64;
constexpr Address low_window = 0x8000;
constexpr std::uint8_t erased = 0xff;

std::size_t big_endian(ByteView bytes, std::size_t at, std::size_t size) {
  std::size_t value = 0;
  for (const std::uint8_t byte : bytes.subspan(at, size)) value = (value << 8U) | byte;
  return value;
}

struct CartridgeType {
  std::size_t number;
  std::string_view name;
  Cartridge::Kind kind;
  std::optional<Cartridge::Lines> lines;  // at power-on; nothing if the ROMs decide
};

constexpr Cartridge::Lines eight_kb{.game = false, .exrom = true};
constexpr Cartridge::Lines sixteen_kb{.game = true, .exrom = true};
constexpr Cartridge::Lines ultimax{.game = true, .exrom = false};

constexpr CartridgeType cartridge_types[] = {
    {0, "normal", Cartridge::Kind::Normal},
    {4, "Simons' BASIC", Cartridge::Kind::SimonsBasic, sixteen_kb},
    {5, "Ocean", Cartridge::Kind::Ocean},
    {15, "C64 Game System", Cartridge::Kind::GameSystem, eight_kb},
    {17, "Dinamic", Cartridge::Kind::Dinamic, eight_kb},
    {19, "Magic Desk", Cartridge::Kind::MagicDesk, eight_kb},
    {32, "EasyFlash", Cartridge::Kind::EasyFlash, ultimax},
    {60, "GMod2", Cartridge::Kind::Gmod2, eight_kb},
    {85, "Magic Desk 16", Cartridge::Kind::MagicDesk16, sixteen_kb},
};

const CartridgeType& cartridge_type(std::size_t number) {
  std::string names;
  for (const CartridgeType& type : cartridge_types) {
    if (type.number == number) return type;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", type.name);
  }
  fail("cartridge type {} is not modelled; these are: {}", number, names);
}

// Bank numbers are address lines, so there is a power of two of them.
void make_room_for_bank(std::vector<Cartridge::Bank>& banks, std::size_t number) {
  Cartridge::Bank blank{};
  blank.low.fill(erased);
  blank.high.fill(erased);
  if (number >= banks.size()) banks.resize(std::bit_ceil(number + 1), blank);
}

struct CartridgeRoms {
  std::vector<Cartridge::Bank> banks;
  Address end = 0;  // of the ROM that lies highest
};

void place_chip(Cartridge::Bank& bank, Cartridge::Kind kind, Address address, ByteView rom) {
  const bool spans_both = address == low_window && rom.size() > Cartridge::window_size;
  if (rom.empty() || address < low_window ||
      rom.size() > Cartridge::window_size * (spans_both ? 2 : 1)) {
    fail("a ROM of {} bytes at ${:04x} fits no cartridge window", rom.size(), address);
  }
  const bool is_low = address < low_window + Cartridge::window_size;
  // An Ocean cartridge shows the same bank in both windows.
  const bool mirrored = kind == Cartridge::Kind::Ocean;
  if (is_low || mirrored) Cartridge::fill_window(bank.low, rom);
  if (!is_low || mirrored) Cartridge::fill_window(bank.high, rom);
  if (spans_both) Cartridge::fill_window(bank.high, rom.subspan(Cartridge::window_size));
}

// File transfers pad a file to a whole block.
bool is_padding(ByteView rest) {
  constexpr std::string_view mark = "CHIP";
  return !mark.starts_with(as_text(rest).substr(0, mark.size())) &&
         as_text(rest).find(mark) == std::string_view::npos;
}

CartridgeRoms read_chips(ByteView rest, Cartridge::Kind kind) {
  CartridgeRoms roms;
  auto& [banks, end] = roms;
  for (std::size_t chips = 1; !rest.empty() && (chips == 1 || !is_padding(rest)); ++chips) {
    if (chips > 2 * max_banks) fail("it has more than {} ROMs", 2 * max_banks);
    if (rest.size() < chip_header_size) fail("it ends inside ROM {}: it is cut short", chips);
    if (!as_text(rest).starts_with("CHIP")) fail("ROM {} does not begin with CHIP", chips);
    const std::size_t size = big_endian(rest, chip_size, 2);
    const std::size_t number = big_endian(rest, chip_bank, 2);
    if (chip_header_size + size > rest.size())
      fail("it ends inside ROM {}: it is cut short", chips);
    if (number >= max_banks) fail("it has a bank {}; the last is {}", number, max_banks - 1);
    make_room_for_bank(banks, number);
    const Address address = big_endian(rest, chip_address, 2);
    place_chip(banks[number], kind, address, rest.subspan(chip_header_size, size));
    end = std::max<Address>(end, address + size);
    rest = rest.subspan(
        std::clamp(big_endian(rest, chip_packet_length, 4), chip_header_size + size, rest.size()));
  }
  if (banks.empty()) fail("it has no ROM: it is cut short");
  return roms;
}

// Headers are often wrong, so the ROMs' places decide. An Ultimax's upper ROM may be put at $A000.
Cartridge::Lines lines_of_normal(const CartridgeRoms& roms, Cartridge::Lines claimed) {
  constexpr Address ultimax_rom = 0xe000;
  const bool has_upper_rom = roms.end > low_window + Cartridge::window_size;
  const bool starts_from_kernal = Cartridge::has_signature(roms.banks[0].low);
  if (roms.end > ultimax_rom || (claimed == ultimax && has_upper_rom && !starts_from_kernal))
    return ultimax;
  return {.game = has_upper_rom, .exrom = true};
}

}  // namespace

Cartridge parse_crt(ByteView bytes) {
  if (bytes.size() < crt_header_size) fail("it ends inside its CRT header: it is cut short");
  const CartridgeType& type = cartridge_type(big_endian(bytes, crt_hardware_type, 2));
  const Cartridge::Kind kind = type.kind;
  // Some tools give the header's length as $20, and write $40 bytes.
  const std::size_t start =
      std::clamp(big_endian(bytes, crt_header_length, 4), crt_header_size, bytes.size());
  CartridgeRoms roms = read_chips(bytes.subspan(start), kind);
  std::vector<Cartridge::Bank>& banks = roms.banks;
  Cartridge::Lines lines = type.lines.value_or(
      lines_of_normal(roms, {.game = bytes[crt_game] == 0, .exrom = bytes[crt_exrom] == 0}));
  if (kind == Cartridge::Kind::Ocean)
    lines = banks.size() < largest_ocean_banks ? sixteen_kb : eight_kb;
  if (kind == Cartridge::Kind::EasyFlash) make_room_for_bank(banks, flash_banks - 1);
  return {kind, lines, std::move(banks)};
}

}  // namespace latchtrace::c64
