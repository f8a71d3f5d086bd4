#pragma once

#include <array>
#include <concepts>

#include "schemas/events.hpp"

namespace latchtrace::m68000 {

// The bus keeps the time. Addresses have 24 bits, and a word's is even.
template <class B>
concept Bus = requires(B bus, Address address, AccessKind kind, unsigned clocks, unsigned level) {
  // Each byte or word takes four clocks and any wait. `kind` is Read or DummyRead.
  { bus.read_byte(address, kind) } -> std::same_as<std::uint8_t>;
  { bus.read_word(address, kind) } -> std::same_as<std::uint16_t>;
  { bus.read_long(address, kind) } -> std::same_as<std::uint32_t>;  // the upper word first
  bus.write_byte(address, std::uint8_t{});
  bus.write_word(address, std::uint16_t{});
  { bus.fetch(address) } -> std::same_as<std::uint16_t>;
  bus.idle(clocks);
  // The interrupt pins as they will stand `clocks` (0 or 2) from now. Takes no time.
  { bus.interrupt_level(clocks) } -> std::convertible_to<unsigned>;

  // Whether one or two words can be fetched from here with no wait, and with the pins at
  // steady_level() throughout. Only then may they be fetched promptly, which is quicker.
  { bus.template is_prompt<1>(address) } -> std::same_as<bool>;
  { bus.template fetch_promptly<2>(address) } -> std::same_as<std::array<std::uint16_t, 2>>;
  { bus.steady_level() } -> std::convertible_to<unsigned>;

  // The acknowledge cycle, with its time. Gives the vector's number.
  { bus.acknowledge_interrupt(level) } -> std::convertible_to<unsigned>;
  // The RESET instruction. Takes no time.
  bus.reset_devices();
};

}  // namespace latchtrace::m68000
