#pragma once

#include "models/m68000/core.hpp"
#include "models/m68000/dispatch.hpp"

namespace latchtrace::m68000 {

template <class B>
void Core<B>::reset() {
  state() = State{};
  cpu_.set_status(Supervisor | InterruptMask);
  cpu_.idle(16);
  cpu_.sp() = cpu_.template read<4>(0);
  const std::uint32_t start = cpu_.template read<4>(4);
  if (start % 2 == 0) return cpu_.jump(start, start);
  cpu_.activity = Activity::Halted;
}

template <class B>
void Core<B>::execute() {
  cpu_.is_traced = (cpu_.status() & Trace) != 0;
  execute_untraced();
  if (!cpu_.is_traced) return;
  cpu_.idle(4);
  guarded([&] { cpu_.take_exception(vectors::Trace, cpu_.pc); });
}

template <class B>
void Core<B>::take_interrupt() {
  cpu_.current_opcode = cpu_.opcode;
  guarded([&] { cpu_.take_interrupt(); });
}

template <class B>
[[gnu::noinline]] void Core<B>::learn() {
  const Opcode decoded = decode_opcode(cpu_.opcode);
  entries_[cpu_.opcode] = {handler_for<Sequencer<B>>(decoded), decoded};
}

template <class B>
[[gnu::noinline]] void Core<B>::recover_from(const AddressFault& fault) {
  cpu_.is_traced = false;
  try {
    cpu_.take_address_error(fault);
  } catch (const AddressFault&) {
    cpu_.activity = Activity::Halted;
  }
}

}  // namespace latchtrace::m68000
