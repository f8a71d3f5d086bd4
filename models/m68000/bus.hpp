#pragma once

#include <concepts>

#include "schemas/events.hpp"

namespace latchtrace::m68000 {

// The bus keeps the time. Addresses have 24 bits, and a word's is even.
template <class B>
concept Bus = requires(B bus, Address address, AccessKind kind, std::uint16_t& word,
                       std::uint8_t* pins, unsigned clocks, unsigned level) {
  // Each takes four clocks and any wait. `kind` is Read or DummyRead. Unless `pins` is null, a
  // fetch first puts interrupt_level(2) there.
  bus.fetch(address, word, pins);
  { bus.read_word(address, kind) } -> std::same_as<std::uint16_t>;
  { bus.read_byte(address, kind) } -> std::same_as<std::uint8_t>;
  bus.write_word(address, std::uint16_t{});
  bus.write_byte(address, std::uint8_t{});
  bus.idle(clocks);
  // The interrupt pins as they will stand `clocks` (0 or 2) from now. Takes no time.
  { bus.interrupt_level(clocks) } -> std::convertible_to<unsigned>;
  // The acknowledge cycle, with its time. Gives the vector's number.
  { bus.acknowledge_interrupt(level) } -> std::convertible_to<unsigned>;
  // The RESET instruction. Takes no time.
  bus.reset_devices();
};

}  // namespace latchtrace::m68000
