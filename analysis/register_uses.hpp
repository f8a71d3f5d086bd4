#pragma once

// Which registers and flags an instruction touches, quickly enough to ask of every step.

#include <vector>

#include "analysis/operands.hpp"

namespace latchtrace {

// A bit for each register of a row, and then one for each isa::Flag.
using RegisterSet = std::uint32_t;

constexpr RegisterSet set_of_flags(std::uint8_t flags) {
  return RegisterSet{flags} << m68000_register::Count;
}

class RegisterUses {
 public:
  explicit RegisterUses(Cpu cpu) : cpu_(cpu) {}

  // Those that it reads or writes.
  RegisterSet of(const Frame& frame, std::size_t step) {
    const Step& at = frame.steps[step];
    Known& known = known_[at.pc % known_.size()];
    if (known.pc != at.pc || known.code != at.code) [[unlikely]] {
      const isa::Instruction instruction = instruction_at(cpu_, frame, step);
      known = {at.pc, at.code,
               instruction.registers_read | instruction.registers_written |
                   set_of_flags(instruction.flags_read | instruction.flags_written)};
    }
    return known.uses;
  }

 private:
  struct Known {
    Address pc = ~Address{0};
    std::uint32_t code = 0;
    RegisterSet uses = 0;
  };

  Cpu cpu_;
  std::vector<Known> known_{4096};
};

}  // namespace latchtrace
