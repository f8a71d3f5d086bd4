#include "models/c64/cartridge_flash.hpp"

#include <array>
#include <utility>

namespace latchtrace::c64 {
namespace {

// These two writes come before every command.
constexpr std::array<std::pair<Address, std::uint8_t>, 2> flash_unlock{
    {{0x555, 0xaa}, {0x2aa, 0x55}}};
constexpr Address flash_command_address_bits = 0x7ff;

enum FlashCommand : std::uint8_t {
  EraseChipCommand = 0x10,
  EraseSectorCommand = 0x30,
  PrepareEraseCommand = 0x80,
  IdentifyCommand = 0x90,
  ProgramCommand = 0xa0,
  ResetCommand = 0xf0,
};

}  // namespace

FlashCommands::Action FlashCommands::write(Address address, std::uint8_t value) {
  if (pending_ == Pending::Program) {
    *this = {};
    return Action::Program;
  }
  if (unlock_steps_ >= flash_unlock.size()) return obey(value);
  if (flash_unlock[unlock_steps_] == std::pair(address & flash_command_address_bits, value)) {
    ++unlock_steps_;
  } else {
    unlock_steps_ = 0;
    pending_ = Pending::Nothing;
    if (value == ResetCommand) identifies_ = 0;
  }
  return Action::None;
}

FlashCommands::Action FlashCommands::obey(std::uint8_t command) {
  if (std::exchange(*this, {}).pending_ == Pending::Erase) {
    if (command == EraseChipCommand) return Action::EraseChip;
    return command == EraseSectorCommand ? Action::EraseSector : Action::None;
  }
  if (command == IdentifyCommand) identifies_ = 1;
  if (command == ProgramCommand) pending_ = Pending::Program;
  if (command == PrepareEraseCommand) pending_ = Pending::Erase;
  return Action::None;
}

}  // namespace latchtrace::c64
