#include "tests/m68000/rig/rig.hpp"

#include "models/m68000/core_definition.hpp"

template class latchtrace::m68000::Core<latchtrace::test::PlainBus>;

namespace latchtrace::test {
namespace {

std::uint16_t note(PlainBus& bus, BusCycle cycle) {
  cycle.at = std::exchange(bus.now, bus.now + 4);
  bus.cycles.push_back(cycle);
  return cycle.value;
}

unsigned lane_shift(Address address) { return address % 2 == 0 ? 8 : 0; }

}  // namespace

std::uint16_t PlainBus::read_word(Address address, AccessKind /*kind*/) {
  return note(*this, {.is_word = true, .address = address, .value = words[address]});
}

std::uint8_t PlainBus::read_byte(Address address, AccessKind /*kind*/) {
  const std::uint8_t value = words[address & ~1U] >> lane_shift(address);
  return note(*this, {.address = address, .value = value});
}

void PlainBus::write_word(Address address, std::uint16_t value) {
  words[address] =
      note(*this, {.is_write = true, .is_word = true, .address = address, .value = value});
}

void PlainBus::write_byte(Address address, std::uint8_t value) {
  note(*this, {.is_write = true, .address = address, .value = value});
  std::uint16_t& word = words[address & ~1U];
  word = (word & (0xff00U >> lane_shift(address))) | (value << lane_shift(address));
}

}  // namespace latchtrace::test
