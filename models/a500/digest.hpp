#pragma once

#include <cstdint>

namespace latchtrace::a500 {

// Sixteen bits over a sequence of words, for Blit::digest and Transfer::digest.
class Digest {
 public:
  void add(std::uint16_t word) { state_ = (state_ ^ word) * fnv_prime; }
  [[nodiscard]] std::uint16_t value() const { return state_ ^ (state_ >> 16U); }

 private:
  static constexpr std::uint32_t fnv_basis = 0x811c9dc5;
  static constexpr std::uint32_t fnv_prime = 0x01000193;

  std::uint32_t state_ = fnv_basis;
};

}  // namespace latchtrace::a500
