#pragma once

#include <cstdint>

#include "base/basics.hpp"

namespace latchtrace::c64 {

// The command decoder of an Am29F040, two of which hold an EasyFlash's banks.
class FlashCommands {
 public:
  enum class Action : std::uint8_t { None, Program, EraseSector, EraseChip };

  // What a write to the chip asks for.
  Action write(Address address, std::uint8_t value);
  // Whether reads give the chip's identity in place of its content.
  [[nodiscard]] bool identifies() const { return identifies_ != 0; }

 private:
  enum class Pending : std::uint8_t { Nothing, Program, Erase };

  Action obey(std::uint8_t command);

  std::uint8_t unlock_steps_ = 0;
  Pending pending_ = Pending::Nothing;
  std::uint8_t identifies_ = 0;
};

}  // namespace latchtrace::c64
