#pragma once

// Follows a value of one run backwards, an instruction at a time. Interrupts that came and went in
// between are passed over.

#include <optional>
#include <vector>

#include "analysis/history.hpp"

namespace latchtrace {

// One execution of an instruction, detached from its frame.
struct Execution {
  Moment at;
  Point point;
  isa::Instruction instruction;
  InstructionBytes bytes;
  DataAccesses data;
  OperandValues values;
  std::vector<std::uint32_t> before;  // the registers
};

Execution execution_at(History& history, Moment at);

// The instruction that gave a register the value that `user` finds in it. One that was saved and
// restored, or stepped along, is followed to where it was set.
std::optional<Moment> setter_of_register(History& history, const Execution& user,
                                         std::uint8_t number);
// The last one before `user` to write any of these isa::Flag bits.
std::optional<Moment> setter_of_flags(History& history, const Execution& user, std::uint8_t flags);
// The last write to a byte before a step.
std::optional<Write> writer_of(History& history, Address address, Space space, Moment before);

// The instruction that worked out what `user` stores or tests, back through those that only copied
// it. That may be `user` itself. Nothing for a constant, or for what a chip or the loader gave.
std::optional<Execution> computation_behind(History& history, Moment user);

}  // namespace latchtrace
