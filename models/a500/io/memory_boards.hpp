#pragma once

#include <algorithm>
#include <bit>

#include "models/state_archive.hpp"

namespace latchtrace::a500 {

// How fast RAM makes itself known to a ROM: as Zorro II boards, which answer at `base` one after
// another until each is given an address. The largest come first, so a ROM packs them from the
// start of their space, which is where the RAM lies in any case.
class MemoryBoards {
 public:
  static constexpr Address base = 0xe80000;

  explicit MemoryBoards(std::uint32_t size) : size_(size), left_(size) {}

  [[nodiscard]] bool is_answering() const { return left_ != 0; }
  void reset() { left_ = size_; }

  // Each word has a nibble of the board's description in its top bits.
  [[nodiscard]] std::uint16_t read(Address address) const {
    const unsigned index = address % 0x80 / 4;
    const std::uint8_t description[] = {
        static_cast<std::uint8_t>(is_zorro_2 | adds_to_memory | std::bit_width(board() / smallest)),
        1,  // the product
        prefers_ram_space,
        0,
        prototype_maker >> 8U,
        prototype_maker & 0xffU};
    std::uint8_t value = index < std::size(description) ? description[index] : 0;
    if (index != 0 && index != interrupt_index) value = ~value;
    return ((address & 2U) == 0 ? value >> 4U : value & 15U) << 12U;
  }
  void write(Address address) {
    const Address target = address % 0x80;
    if (target == take_address || target == shut_up) left_ -= board();
  }

  void transfer(StateArchive& archive) {
    archive(left_);
    archive.require(left_ <= size_);
  }

 private:
  static constexpr std::uint32_t smallest = 64U << 10U;
  static constexpr std::uint32_t largest = 2U << 20U;  // that is aligned at the start of the space
  static constexpr unsigned is_zorro_2 = 0xc0;
  static constexpr unsigned adds_to_memory = 0x20;
  static constexpr std::uint8_t prefers_ram_space = 0x80;
  static constexpr unsigned prototype_maker = 2011;  // the number that Commodore kept for tests
  static constexpr unsigned interrupt_index = 16;
  static constexpr Address take_address = 0x48;
  static constexpr Address shut_up = 0x4c;

  [[nodiscard]] std::uint32_t board() const { return std::min(std::bit_floor(left_), largest); }

  std::uint32_t size_;
  std::uint32_t left_;
};

}  // namespace latchtrace::a500
