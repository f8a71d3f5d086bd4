#pragma once

#include <string_view>

#include "models/c64/c64.hpp"

namespace latchtrace::test {

// A C64 without firmware, about to run `code` (ACME syntax) from $1000 at the beam position `at`.
// Interrupts are masked and the ROMs banked out. The display is on, with a blank screen at $0400
// and characters at $2000, and every sprite shows one pixel: the first of the image at $3000.
class Bench {
 public:
  static constexpr Address code_address = 0x1000;
  static constexpr Address screen = 0x0400;
  static constexpr Address characters = 0x2000;
  static constexpr Address sprite_image = 0x3000;

  explicit Bench(std::string_view code = "jmp *", Beam at = {}, std::string_view machine = "c64");

  c64::C64* operator->() { return machine_.get(); }
  c64::C64& operator*() { return *machine_; }

  void fill(Address address, std::size_t size, std::uint8_t value);
  // Enables it too. Its first row is in line `y` + 1.
  void place_sprite(unsigned sprite, unsigned x, std::uint8_t y);
  // Runs to the end of the frame.
  const Frame& run_frame();

 private:
  std::unique_ptr<c64::C64> machine_;
  Frame frame_;
};

}  // namespace latchtrace::test
