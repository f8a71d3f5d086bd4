#include "lint/rules/loop_study.hpp"

#include "analysis/bit_tracker.hpp"
#include "analysis/effects.hpp"
#include "analysis/latch_history.hpp"
#include "analysis/register_uses.hpp"

namespace latchtrace {

namespace {

// A wait that cc65 compiled, with its calls of the runtime, has fewer.
constexpr std::size_t most_instructions_of_a_wait = 96;
constexpr std::size_t most_readers = 32;
// A loop that never waits stores hundreds of times in a frame; one over all sprites, this often.
constexpr std::uint64_t most_paced_stores_a_frame = 16;

}  // namespace

bool LoopStudy::follow(const Frame& frame, std::size_t step) {
  const Step& at = frame.steps[step];
  const isa::Instruction& instruction = decoded_.of(frame, at);
  Site& site = code_[at.pc];
  site.at = {frame.number, step, at.pc};

  const RegisterSet stack = 1U << machine_.cpu.stack_pointer;
  Sources from;
  for (RegisterSet left =
           (instruction.registers_read & ~stack) | set_of_flags(instruction.flags_read);
       left != 0; left &= left - 1) {
    from = from | slots_.at(std::countr_zero(left));
  }
  bool updates_old =
      is_register(instruction.destination) && slots_.at(instruction.destination.base).is_old;
  for (const Access access : frame.accesses_of(at)) {
    if (access.kind() != AccessKind::Read) continue;
    const Sources read = sources_of_read(frame, step, instruction, access);
    updates_old |= is_memory(instruction.destination) && !access.is_chip();
    from = from | read;
  }
  using enum isa::Action;
  const isa::Action action = instruction.action;
  const bool steps =
      action == Add || action == Subtract || (action >= Xor && action <= RotateRight);
  const bool moves_on =
      (instruction.registers_written & ~result_registers(instruction) & ~stack) != 0;
  from.counts |= (steps && (updates_old || from.reads == 0)) || moves_on;
  // What is read through an old pointer, or compared with an old number, is new all the same.
  from.is_old &= from.reads == 0 || (action == Move && !is_memory(instruction.source));

  if (instruction.flow == isa::Flow::Branch) {
    from.counts |= instruction.registers_written != 0;
    site.ways = {at.pc + instruction.length, instruction.destination.value};
    site.decided_by = site.decided_by | from;
  } else if (instruction.flow == isa::Flow::Jump || instruction.flow == isa::Flow::Call) {
    dispatch_ = dispatch_ | from;
  }
  for (RegisterSet left = instruction.registers_written | set_of_flags(instruction.flags_written);
       left != 0; left &= left - 1) {
    slots_.at(std::countr_zero(left)) = from;
  }
  for (const Access access : frame.accesses_of(at)) {
    if (access.kind() != AccessKind::Write) continue;
    if (!access.is_chip()) stored_[access.address()] = from;
    const bool is_push = (instruction.registers_written & stack) != 0;
    site.changes += access.is_chip() || (from.counts && !is_push) ? 1 : 0;
  }
  return code_.size() <= most_instructions_of_a_wait &&
         stored_.size() <= most_instructions_of_a_wait && readers_.size() < most_readers;
}

LoopStudy::Sources LoopStudy::sources_of_read(const Frame& frame, std::size_t step,
                                              const isa::Instruction& instruction, Access access) {
  if (const auto stored = stored_.find(access.address());
      !access.is_chip() && stored != stored_.end())
    return stored->second;
  const Moment now(frame.number, step, frame.steps[step].pc);
  auto reader = std::ranges::find_if(readers_, [&](const Reader& known) {
    return known.at.pc() == now.pc() && known.access.address() == access.address();
  });
  if (reader == readers_.end()) {
    if (readers_.size() == most_readers) return {.counts = true};
    const isa::Operand& operand =
        is_memory(instruction.source) ? instruction.source : instruction.destination;
    Reader added{.access = access, .operand = operand};
    for (unsigned bit = 0; access.is_chip() && bit < 8 * access.range().size(); ++bit) {
      if (uses_bits_read(machine_, frame, step, 1U << bit))
        added.bits_used |= 1U << (bit + lane_of(machine_, access));
    }
    reader = readers_.insert(reader, added);
  }
  reader->at = now;
  reader->changes |= reader->access.value() != access.value();
  return {.reads = 1U << (reader - readers_.begin())};
}

bool LoopStudy::works_in_step(std::uint64_t frames) const {
  return std::ranges::any_of(code_, [&](const auto& entry) {
    return entry.second.changes != 0 && entry.second.changes <= frames * most_paced_stores_a_frame;
  });
}

std::vector<LoopStudy::Exit> LoopStudy::exits() const {
  std::vector<Exit> exits;
  for (const auto& [pc, site] : code_) {
    if (site.ways && !(holds(site.ways->front()) && holds(site.ways->back())))
      exits.push_back({site.at, site.decided_by});
  }
  return exits;
}

}  // namespace latchtrace
