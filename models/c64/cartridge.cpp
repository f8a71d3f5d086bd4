#include "models/c64/cartridge.hpp"

#include <utility>

namespace latchtrace::c64 {
namespace {

constexpr Address second_io_page = 0xdf00;

constexpr std::uint8_t ocean_bank_bits = 0x3f;
constexpr std::uint8_t magic_desk_off = 0x80;

constexpr std::uint8_t easyflash_bank_bits = 0x3f;
constexpr Address easyflash_control = 0x02;
constexpr std::uint8_t easyflash_game = 0x01;
constexpr std::uint8_t easyflash_exrom = 0x02;
constexpr std::uint8_t easyflash_overrides_jumper = 0x04;  // which otherwise pulls GAME low
// Every command to the flash chips begins with this write.
constexpr Address flash_unlock_address = 0x555;
constexpr Address flash_unlock_address_bits = 0x7ff;
constexpr std::uint8_t flash_unlock_value = 0xaa;

}  // namespace

Cartridge::Cartridge(Kind kind, Lines lines, std::vector<Bank> banks)
    : kind_(kind), lines_(lines), banks_(std::move(banks)) {}

std::optional<std::uint8_t> Cartridge::read_io(Address address) const {
  if (kind_ != Kind::EasyFlash || address < second_io_page) return std::nullopt;
  return ram_[address % ram_.size()];
}

bool Cartridge::write_io(Address address, std::uint8_t value) {
  if (address >= second_io_page) {
    if (kind_ == Kind::EasyFlash) ram_[address % ram_.size()] = value;
    return false;
  }
  switch (kind_) {
    case Kind::Normal:
      return false;
    case Kind::Ocean:
      select(value & ocean_bank_bits);
      break;
    case Kind::MagicDesk:
      select(value & ~magic_desk_off);
      lines_.exrom = (value & magic_desk_off) == 0;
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

void Cartridge::write_rom(Address address, std::uint8_t value) const {
  if (kind_ == Kind::EasyFlash && value == flash_unlock_value &&
      (address & flash_unlock_address_bits) == flash_unlock_address) {
    fail("the program sends a command to the EasyFlash's flash chips, which is not modelled");
  }
}

void Cartridge::transfer(StateArchive& archive) {
  archive(lines_.game, lines_.exrom, bank_, ram_);
  select(bank_);
}

}  // namespace latchtrace::c64
