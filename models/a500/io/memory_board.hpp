#pragma once

#include <bit>

#include "models/state_archive.hpp"

namespace latchtrace::a500 {

// How fast RAM makes itself known to a ROM: as a Zorro II board, which answers at `base` until it
// is given an address. That is the start of its space, where the RAM lies in any case. A board's
// size is a power of two, and there is only one, as AROS lays a second over the first.
class MemoryBoard {
 public:
  static constexpr Address base = 0xe80000;

  explicit MemoryBoard(std::uint32_t size) : size_(std::bit_floor(size)) {}

  [[nodiscard]] bool is_answering() const { return size_ != 0 && !is_configured_; }
  void reset() { is_configured_ = false; }

  // Each word has a nibble of the board's description in its top bits.
  [[nodiscard]] std::uint16_t read(Address address) const {
    const unsigned index = address % 0x80 / 4;
    const std::uint8_t description[] = {
        static_cast<std::uint8_t>(is_zorro_2 | adds_to_memory |
                                  std::bit_width(size_ / smallest) % size_codes),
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
    if (target == take_address || target == shut_up) is_configured_ = true;
  }

  void transfer(StateArchive& archive) { archive(is_configured_); }

 private:
  static constexpr std::uint32_t smallest = 64U << 10U;
  static constexpr unsigned size_codes = 8;  // 1 for the smallest, and round to 0 for 8 MB
  static constexpr unsigned is_zorro_2 = 0xc0;
  static constexpr unsigned adds_to_memory = 0x20;
  static constexpr std::uint8_t prefers_ram_space = 0x80;
  static constexpr unsigned prototype_maker = 2011;  // the number that Commodore kept for tests
  static constexpr unsigned interrupt_index = 16;
  static constexpr Address take_address = 0x48;
  static constexpr Address shut_up = 0x4c;

  std::uint32_t size_;
  bool is_configured_ = false;
};

}  // namespace latchtrace::a500
