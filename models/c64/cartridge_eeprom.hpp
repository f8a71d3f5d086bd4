#pragma once

#include <array>
#include <cstdint>

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// The M93C86 in which a GMod2 cartridge keeps saved games: 1,024 words behind a serial port. It is
// blank at power-on, and programming takes no time.
class SerialEeprom {
 public:
  struct Pins {
    bool select = false;
    bool clock = false;
    bool data = false;
  };

  SerialEeprom() { words_.fill(erased); }

  void drive(Pins pins);
  // While it is selected. Outside a read it says "ready".
  [[nodiscard]] bool output() const { return output_; }

  void transfer(StateArchive& archive);

 private:
  static constexpr std::uint16_t erased = 0xffff;

  void take_bit(bool bit);
  void finish_command();

  std::array<std::uint16_t, 1024> words_{};
  std::uint32_t received_ = 0;  // from the start bit on
  std::uint16_t bits_read_ = 0;
  bool clock_ = false;
  bool output_ = true;
  bool is_writable_ = false;
};

}  // namespace latchtrace::c64
