#pragma once

#include <vector>

#include "models/m68000/sequencer.hpp"

namespace latchtrace::m68000 {

// The 68000, with every bus access on its cycle. The instructions are in core_definition.hpp,
// which is slow to compile: one source file includes it and says `template class Core<ItsBus>;`.
template <class B>
class Core {
 public:
  template <class... Arguments>
  explicit Core(Arguments&&... for_bus) : cpu_(std::forward<Arguments>(for_bus)...) {}

  [[nodiscard]] B& bus() { return cpu_.bus(); }
  [[nodiscard]] const B& bus() const { return cpu_.bus(); }

  [[nodiscard]] State& state() { return cpu_; }
  [[nodiscard]] const State& state() const { return cpu_; }

  // Takes the stack pointer and the program counter from addresses 0 and 4.
  void reset();
  // One instruction, with any exception that it raises. The CPU must be running.
  void execute();
  // The same, but stops short of the trace exception.
  [[gnu::always_inline]] void execute_untraced() {
    cpu_.current_opcode = cpu_.opcode;
    const Entry& entry = entries_[cpu_.opcode];
    if (entry.handler == nullptr) [[unlikely]]
      learn();
    guarded([&] { entry.handler(cpu_, entry.opcode); });
  }
  // Enters the handler of State::level; call it when State::interrupt_due(). Ends a STOP.
  void take_interrupt();

 private:
  struct Entry {
    void (*handler)(Sequencer<B>&, const Opcode&) = nullptr;
    Opcode opcode;
  };

  // Turns an address fault in `work` into its exception.
  template <class Work>
  [[gnu::always_inline]] void guarded(Work work) {
    try {
      work();
    } catch (const AddressFault& fault) {
      recover_from(fault);
    }
  }

  void learn();
  void recover_from(const AddressFault& fault);

  Sequencer<B> cpu_;
  // By opcode. Programs use few of them, so each is decoded when it is first met.
  std::vector<Entry> entries_ = std::vector<Entry>(0x10000);
};

}  // namespace latchtrace::m68000
