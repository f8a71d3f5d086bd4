#pragma once

#include <map>
#include <vector>

#include "models/m68000/core.hpp"

namespace latchtrace::test {

struct BusCycle {
  Cycle at = 0;
  bool is_write = false;
  bool is_word = false;
  Address address = 0;
  std::uint16_t value = 0;

  bool operator==(const BusCycle&) const = default;
};

// 16 MB of RAM without waits, which notes every access.
struct PlainBus {
  std::uint16_t fetch(Address address) { return read_word(address, AccessKind::Fetch); }
  // It says no for every other block of addresses, so that both ways of fetching are tested.
  template <std::size_t Words>
  [[nodiscard]] bool is_prompt(Address address) const {
    return now >= level_from && (address & 0x100U) == 0;
  }
  template <std::size_t Words>
  std::array<std::uint16_t, Words> fetch_promptly(Address address) {
    std::array<std::uint16_t, Words> fetched{};
    for (std::uint16_t& word : fetched) word = fetch(std::exchange(address, address + 2));
    return fetched;
  }
  [[nodiscard]] unsigned steady_level() const { return level; }
  std::uint32_t read_long(Address address, AccessKind kind) {
    const std::uint32_t upper = read_word(address, kind);
    return (upper << 16U) | read_word((address + 2) & m68000::address_mask, kind);
  }
  std::uint16_t read_word(Address address, AccessKind kind);
  std::uint8_t read_byte(Address address, AccessKind kind);
  void write_word(Address address, std::uint16_t value);
  void write_byte(Address address, std::uint8_t value);
  void idle(unsigned clocks) { now += clocks; }
  [[nodiscard]] unsigned interrupt_level(unsigned ahead) const {
    return now + ahead >= level_from ? level : 0;
  }
  unsigned acknowledge_interrupt(unsigned taken) {
    idle(4);
    return m68000::vectors::Autovector + taken;
  }
  void reset_devices() { ++resets; }

  std::map<Address, std::uint16_t> words;
  std::vector<BusCycle> cycles;
  Cycle now = 0;
  unsigned level = 0;
  Cycle level_from = 0;
  unsigned resets = 0;
};

}  // namespace latchtrace::test
