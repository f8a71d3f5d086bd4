#pragma once

#include <concepts>
#include <memory>

#include "models/m68000/state.hpp"
#include "schemas/events.hpp"

namespace latchtrace::m68000 {

// The bus keeps the time. Addresses have 24 bits, and a word's is even.
template <class B>
concept Bus = requires(B bus, Address address, AccessKind kind, unsigned clocks, unsigned level) {
  // Each takes four clocks and any wait. `kind` is Fetch, Read or DummyRead.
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

template <class B>
class Executor;

// The 68000, with every bus access on its cycle. The members are defined in core_definition.hpp,
// which is slow to compile: one source file includes it and says `template class Core<ItsBus>;`.
template <class B>
class Core {
 public:
  explicit Core(B& bus);
  ~Core();

  [[nodiscard]] State& state() { return state_; }
  [[nodiscard]] const State& state() const { return state_; }

  // Takes the stack pointer and the program counter from addresses 0 and 4.
  void reset();
  // One instruction, with any exception that it raises. The CPU must be running.
  void execute();
  // The same, but stops short of the trace exception.
  void execute_untraced();
  // Enters the handler of State::level; call it when State::interrupt_due(). Ends a STOP.
  void take_interrupt();

 private:
  std::unique_ptr<Executor<B>> executor_;
  State& state_;
};

}  // namespace latchtrace::m68000
