#include "models/c64/cartridge.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace latchtrace::c64 {
namespace {

constexpr Address second_io_page = 0xdf00;

constexpr std::uint8_t ocean_bank_bits = 0x3f;
constexpr std::uint8_t magic_desk_off = 0x80;

constexpr std::uint8_t gmod2_bank_bits = 0x3f;
constexpr std::uint8_t gmod2_eeprom_input = 0x10;
constexpr std::uint8_t gmod2_eeprom_clock = 0x20;
constexpr std::uint8_t gmod2_selects_eeprom = 0x40;  // and turns the ROM off
constexpr std::uint8_t gmod2_eeprom_output = 0x80;
constexpr std::uint8_t gmod2_writes_flash = 0xc0;

constexpr std::uint8_t easyflash_bank_bits = 0x3f;
constexpr Address easyflash_control = 0x02;
constexpr std::uint8_t easyflash_game = 0x01;
constexpr std::uint8_t easyflash_exrom = 0x02;
constexpr std::uint8_t easyflash_overrides_jumper = 0x04;  // which otherwise pulls GAME low
constexpr Address high_window_bit = 0x2000;
constexpr unsigned banks_per_flash_sector = 8;

// AMD, Am29F040, and no sector protected.
constexpr Cartridge::Window flash_identity = [] {
  Cartridge::Window window{};
  for (std::size_t page = 0; page < window.size(); page += 0x100) {
    window[page] = 0x01;
    window[page + 1] = 0xa4;
  }
  return window;
}();

}  // namespace

bool Cartridge::has_signature(ByteView rom) {
  constexpr std::array<std::uint8_t, 5> cbm80{0xc3, 0xc2, 0xcd, '8', '0'};
  constexpr std::size_t after_vectors = 4;
  return std::ranges::equal(rom.subspan(after_vectors, cbm80.size()), cbm80);
}

void Cartridge::fill_window(Window& window, ByteView rom) {
  for (std::size_t at = 0; at < window.size(); ++at) window[at] = rom[at % rom.size()];
}

Cartridge::Cartridge(Kind kind, Lines lines, std::vector<Bank> banks)
    : kind_(kind), lines_(lines), banks_(std::move(banks)) {}

const Cartridge::Window& Cartridge::rom_low() const {
  return flash_[0].identifies() ? flash_identity : banks_[bank_].low;
}

const Cartridge::Window& Cartridge::rom_high() const {
  return flash_[1].identifies() ? flash_identity : banks_[bank_].high;
}

std::uint8_t Cartridge::peek_io(Address address, std::uint8_t open_bus) const {
  if (address >= second_io_page)
    return kind_ == Kind::EasyFlash ? ram_[address % ram_.size()] : open_bus;
  if (kind_ != Kind::Gmod2 || lines_.exrom) return open_bus;
  return (open_bus & ~gmod2_eeprom_output) | (eeprom_.output() ? gmod2_eeprom_output : 0);
}

bool Cartridge::read_io(Address address) {
  if (address >= second_io_page) return false;
  if (kind_ == Kind::SimonsBasic) return std::exchange(lines_.game, false);
  if (kind_ != Kind::GameSystem && kind_ != Kind::Dinamic) return false;
  select(address);
  return true;
}

bool Cartridge::write_io(Address address, std::uint8_t value) {
  if (address >= second_io_page) {
    if (kind_ == Kind::EasyFlash) ram_[address % ram_.size()] = value;
    return false;
  }
  switch (kind_) {
    case Kind::Normal:
    case Kind::Dinamic:
      return false;
    case Kind::SimonsBasic:
      lines_.game = true;
      break;
    case Kind::GameSystem:
      select(address);
      break;
    case Kind::Gmod2:
      control_gmod2(value);
      break;
    case Kind::Ocean:
      select(value & ocean_bank_bits);
      break;
    case Kind::MagicDesk:
    case Kind::MagicDesk16:
      select(value & ~magic_desk_off);
      lines_.exrom = (value & magic_desk_off) == 0;
      lines_.game = lines_.exrom && kind_ == Kind::MagicDesk16;
      break;
    case Kind::EasyFlash:
      if ((address & easyflash_control) == 0) {
        select(value & easyflash_bank_bits);
      } else {
        lines_.exrom = (value & easyflash_exrom) != 0;
        lines_.game = (value & easyflash_overrides_jumper) == 0 || (value & easyflash_game) != 0;
      }
      break;
  }
  return true;
}

void Cartridge::control_gmod2(std::uint8_t value) {
  if ((value & gmod2_writes_flash) == gmod2_writes_flash)
    fail("the program turns on writing to its GMod2's flash, which is not modelled");
  select(value & gmod2_bank_bits);
  lines_.exrom = (value & gmod2_selects_eeprom) == 0;
  eeprom_.drive({.select = !lines_.exrom,
                 .clock = (value & gmod2_eeprom_clock) != 0,
                 .data = (value & gmod2_eeprom_input) != 0});
}

// Programming and erasing take no time, so a program that polls for their end finds it at once.
void Cartridge::write_rom(Address address, std::uint8_t value) {
  if (kind_ != Kind::EasyFlash) return;
  const bool is_high = (address & high_window_bit) != 0;
  Window Bank::*const chip = is_high ? &Bank::high : &Bank::low;
  switch (flash_[is_high ? 1 : 0].write(address, value)) {
    case FlashCommands::Action::None:
      break;
    case FlashCommands::Action::Program:
      rewrite(bank_);
      (banks_[bank_].*chip)[address % window_size] &= value;
      break;
    case FlashCommands::Action::EraseSector:
      erase(chip, bank_ - bank_ % banks_per_flash_sector, banks_per_flash_sector);
      break;
    case FlashCommands::Action::EraseChip:
      erase(chip, 0, banks_.size());
      break;
  }
}

void Cartridge::erase(Window Bank::*chip, unsigned first_bank, unsigned count) {
  for (unsigned bank = first_bank; bank < first_bank + count && bank < banks_.size(); ++bank) {
    rewrite(bank);
    (banks_[bank].*chip).fill(0xff);
  }
}

void Cartridge::rewrite(unsigned bank) {
  if (originals_.empty()) originals_ = banks_;
  if (std::ranges::count(rewritten_, bank) == 0) rewritten_.push_back(bank);
}

void Cartridge::transfer(StateArchive& archive) {
  archive(lines_.game, lines_.exrom, bank_, ram_, flash_, rewritten_);
  if (kind_ == Kind::Gmod2) archive(eeprom_);
  select(bank_);
  if (archive.is_restoring()) {
    if (originals_.empty() && !rewritten_.empty()) originals_ = banks_;
    std::ranges::copy(originals_, banks_.begin());
  }
  for (const unsigned bank : rewritten_) archive(banks_[bank % banks_.size()]);
}

}  // namespace latchtrace::c64
