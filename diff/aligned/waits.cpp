#include "diff/aligned/waits.hpp"

namespace latchtrace::align {

namespace {

constexpr std::size_t longest_turn = 256;
constexpr std::size_t longest_delay_turn = 1U << 17U;  // which may hold an inner delay

bool only_counts(const isa::Instruction& instruction) {
  if (instruction.source.kind != isa::Operand::Kind::Immediate) return false;
  const bool steps =
      instruction.action == isa::Action::Add || instruction.action == isa::Action::Subtract;
  return steps ? instruction.source.value == 1
               : instruction.action == isa::Action::Move ||
                     instruction.action == isa::Action::Compare;
}

}  // namespace

std::optional<Turn> turn_from(const Cursor& from, const Site& comparison) {
  const Machine& machine = from.run().machine;
  Turn turn{.only_counts = true};
  std::uint32_t inputs = 0;  // registers read before the turn writes them
  std::uint32_t written = 0;
  bool reads_memory = false;
  for (Cursor cursor = from.scout(); cursor.at_work(); cursor.advance()) {
    Site& site = cursor.site();
    const isa::Instruction& instruction = site.instruction;
    const DataAccesses data = cursor.data();
    turn.sites.push_back(&site);
    turn.stores += data.write && instruction.destination.base != machine.cpu.stack_pointer ? 1 : 0;
    turn.only_counts = turn.only_counts && !site.touches_memory && only_counts(instruction);
    const Latch* latch = latch_read_by(machine, data.reads[0]);
    turn.reads_latch = turn.reads_latch || (latch != nullptr && !latch->shares_register);
    reads_memory = reads_memory || data.reads[0];
    // A push saves a register, whatever it holds.
    if (instruction.destination.base != machine.cpu.stack_pointer) {
      inputs |= instruction.registers_read & ~written;
    }
    written |= instruction.registers_written;
    if (&site == &comparison) {
      const std::uint32_t carried = inputs & written & ~(1U << machine.cpu.stack_pointer);
      turn.polls = turn.stores == 0 && carried == 0 && reads_memory;
      return turn;
    }
    if (turn.sites.size() >= (turn.only_counts ? longest_delay_turn : longest_turn)) break;
  }
  return std::nullopt;
}

}  // namespace latchtrace::align
