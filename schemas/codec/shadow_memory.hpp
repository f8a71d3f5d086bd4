#pragma once

#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include "base/basics.hpp"

namespace latchtrace::codec {

// The last value seen at each address since forget().
class ShadowMemory {
 public:
  explicit ShadowMemory(Address address_mask) : size_(std::size_t{address_mask} + 8) { allocate(); }

  void forget() {
    stamp_ += 0x100;
    if (stamp_ == 0x10000) allocate();
  }

  // An address may be up to a few bytes past the bus's last.
  [[nodiscard]] bool knows(Address address) const { return (cells_[address] ^ stamp_) < 0x100; }
  [[nodiscard]] std::uint8_t get(Address address) const { return cells_[address]; }
  void set(Address address, std::uint8_t value) { cells_[address] = stamp_ | value; }

  // These take one or two bytes, big-endian as both CPUs' wider values are.
  [[nodiscard]] bool knows(Address address, unsigned size) const {
    return size == 1 ? knows(address) : (pair_at(address) & 0xff00ff00U) == stamp_ * 0x10001;
  }
  [[nodiscard]] std::uint32_t get(Address address, unsigned size) const {
    return size == 1 ? get(address) : ((pair_at(address) & 0x00ff00ffU) * 0x01000001U) >> 16U;
  }
  void set(Address address, unsigned size, std::uint32_t value) {
    if (size == 1) return set(address, value);
    const std::uint32_t pair = stamp_ * 0x10001 | (((value >> 8U) | (value << 16U)) & 0x00ff00ffU);
    std::memcpy(&cells_[address], &pair, sizeof pair);
  }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  [[nodiscard]] std::uint32_t pair_at(Address address) const {
    static_assert(std::endian::native == std::endian::little);
    std::uint32_t pair = 0;
    std::memcpy(&pair, &cells_[address], sizeof pair);
    return pair;
  }

  // calloc leaves untouched pages unmapped, so only the program's own memory costs anything.
  void allocate() {
    cells_.reset(static_cast<std::uint16_t*>(std::calloc(size_, sizeof(std::uint16_t))));
    if (!cells_) throw std::bad_alloc();
    stamp_ = 0x100;
  }

  std::size_t size_;
  std::unique_ptr<std::uint16_t[], Free> cells_;  // a byte under the stamp of its time
  std::uint32_t stamp_ = 0;
};

}  // namespace latchtrace::codec
