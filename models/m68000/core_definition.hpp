#pragma once

#include <vector>

#include "models/m68000/core.hpp"
#include "models/m68000/dispatch.hpp"

namespace latchtrace::m68000 {

template <class B>
class Executor : public Sequencer<B> {
 public:
  using Sequencer<B>::Sequencer;

  // Leaves out the trace exception.
  void run_instruction() {
    this->current_opcode = this->opcode;
    if (place_of_[this->opcode] == 0) [[unlikely]]
      learn(this->opcode);
    const Entry& entry = entries_[place_of_[this->opcode]];
    guarded([&] { entry.handler(*this, entry.opcode); });
  }

  // Turns an address fault in `work` into its exception.
  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const AddressFault& fault) {
      recover_from(fault);
    }
  }

 private:
  struct Entry {
    Handler<Sequencer<B>> handler = nullptr;
    Opcode opcode;
  };

  // Programs use few of the opcodes, so each is decoded when it is first met.
  [[gnu::noinline]] void learn(std::uint16_t word) {
    const Opcode decoded = decode_opcode(word);
    place_of_[word] = entries_.size();
    entries_.push_back({handler_for<Sequencer<B>>(decoded), decoded});
  }

  [[gnu::noinline]] void recover_from(const AddressFault& fault) {
    this->is_traced = false;
    try {
      this->take_address_error(fault);
    } catch (const AddressFault&) {
      this->activity = Activity::Halted;
    }
  }

  std::vector<Entry> entries_ = {Entry{}};
  std::array<std::uint32_t, 0x10000> place_of_{};  // in entries_; 0 until it is known
};

template <class B>
Core<B>::Core(B& bus) : executor_(std::make_unique<Executor<B>>(bus)), state_(*executor_) {}

template <class B>
Core<B>::~Core() = default;

template <class B>
void Core<B>::reset() {
  Executor<B>& cpu = *executor_;
  state_ = State{};
  cpu.set_status(Supervisor | InterruptMask);
  cpu.idle(16);
  cpu.sp() = cpu.template read<4>(0);
  const std::uint32_t start = cpu.template read<4>(4);
  if (start % 2 == 0) return cpu.jump(start, start);
  cpu.activity = Activity::Halted;
}

template <class B>
void Core<B>::execute() {
  Executor<B>& cpu = *executor_;
  cpu.is_traced = (cpu.status() & Trace) != 0;
  cpu.run_instruction();
  if (cpu.is_traced) [[unlikely]] {
    cpu.idle(4);
    cpu.guarded([&] { cpu.take_exception(vectors::Trace, cpu.pc); });
  }
}

template <class B>
void Core<B>::execute_untraced() {
  executor_->run_instruction();
}

template <class B>
void Core<B>::take_interrupt() {
  executor_->current_opcode = state_.opcode;
  executor_->guarded([&] { executor_->take_interrupt(); });
}

}  // namespace latchtrace::m68000
