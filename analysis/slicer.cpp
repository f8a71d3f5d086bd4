#include "analysis/slicer.hpp"

#include "analysis/effects.hpp"

namespace latchtrace {

Execution execution_at(History& history, Moment at) {
  const Frame& frame = history.frame(at.frame());
  const Step& step = frame.steps[at.step()];
  const Registers before = frame.before(at.step());
  const isa::Instruction instruction = instruction_at(history.machine().cpu.id, frame, at.step());
  const DataAccesses data = data_accesses(instruction, frame.accesses_of(step));
  return {at,
          point_at(history.header(), frame, at.step()),
          instruction,
          instruction_bytes(step, frame.accesses_of(step)),
          data,
          operand_values(instruction, data, before),
          {before.begin(), before.end()}};
}

std::optional<Moment> setter_of_register(History& history, const Execution& user,
                                         std::uint8_t number) {
  bool was_stepped = false;
  return history.last_instruction(user.at, [&](const isa::Instruction& earlier, Registers after) {
    const auto steps = [&](const isa::Operand& operand) {
      return operand.base == number && operand.base_step != 0;
    };
    if (steps(earlier.source) || steps(earlier.destination)) {
      was_stepped = true;
      return false;
    }
    return (earlier.registers_written >> number & 1U) != 0 &&
           earlier.destination.kind != isa::Operand::Kind::RegisterList &&
           (was_stepped || after[number] == user.before[number]);
  });
}

std::optional<Moment> setter_of_flags(History& history, const Execution& user, std::uint8_t flags) {
  return history.last_instruction(user.at, [&](const isa::Instruction& earlier, Registers) {
    return (earlier.flags_written & flags) != 0;
  });
}

std::optional<Write> writer_of(History& history, Address address, Space space, Moment before) {
  return history.writes().last(byte_at(address, space), history.time_of(before));
}

std::optional<Execution> computation_behind(History& history, Moment user) {
  // Into a variable and out of it again, a few times over.
  constexpr unsigned most_copies = 12;
  std::optional<Moment> at = user;
  for (unsigned copies = 0; at && copies < most_copies; ++copies) {
    Execution now = execution_at(history, *at);
    const isa::Action action = now.instruction.action;
    const bool tests = action == isa::Action::Compare || action == isa::Action::Test;
    if (action != isa::Action::Move && !tests) return now;
    const isa::Operand& operand = tests ? now.instruction.destination : now.instruction.source;
    const Datum& read = now.data.reads[0];
    at.reset();
    if (is_register(operand)) {
      at = setter_of_register(history, now, operand.base);
    } else if (is_memory(operand) && read && !read.chip) {
      const auto write = writer_of(history, read.address + read.size - 1, Space::Memory, now.at);
      if (write && write->by == Write::By::Cpu) at = write->at;
    }
  }
  return std::nullopt;
}

}  // namespace latchtrace
