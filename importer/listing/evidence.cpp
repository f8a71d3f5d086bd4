#include "importer/listing/evidence.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "importer/steps/bus_plan.hpp"
#include "isa/traits.hpp"

namespace latchtrace::logs {

namespace {

using OperandKind = isa::Operand::Kind;

std::uint32_t changed_registers(const CpuLayout& cpu, const RegisterRow& a, const RegisterRow& b) {
  std::uint32_t changed = 0;
  for (unsigned i = 0; i < cpu.status; ++i) changed |= a[i] != b[i] ? 1U << i : 0;
  return changed & a.known & b.known;
}

std::uint32_t changed_status(const CpuLayout& cpu, const RegisterRow& a, const RegisterRow& b) {
  return (a[cpu.status] ^ b[cpu.status]) & a.status_bits & b.status_bits;
}

Duration m68000_duration(const isa::Instruction& instruction) {
  constexpr Cycle bus = m68000_layout.bus_clocks;
  constexpr Cycle inner_work = 4;  // of a long sum, an index, or a decrement and a branch
  const Cycle words = instruction.size == 4 ? 2 : 1;
  const bool only_addresses =
      instruction.flow != isa::Flow::Next || instruction.action == isa::Action::LoadAddress;
  Cycle accesses = instruction.length / 2;
  for (const isa::Operand& operand : {instruction.source, instruction.destination}) {
    if (operand.kind == OperandKind::Memory && !only_addresses) accesses += words;
  }
  if (instruction.flow != isa::Flow::Next && instruction.flow != isa::Flow::Stop) {
    accesses = instruction.flow >= isa::Flow::Call ? 4 : 2;
  }
  return {accesses * bus, accesses * bus + inner_work};
}

ClockReading tried(const Machine& machine, std::span<const Cycle> column,
                   std::span<const Duration> durations, ClockReading reading) {
  const bool is_counter = reading.kind <= ClockKind::End;
  const bool tells_of_own = reading.kind == ClockKind::End || reading.kind == ClockKind::Length;
  for (std::size_t i = 1; i < column.size(); ++i) {
    const Cycle taken = reading.clocks(
        is_counter ? ticks_between(machine, reading, column[i - 1], column[i]) : column[i]);
    const Duration duration = durations[tells_of_own ? i : i - 1];
    ++reading.cases;
    reading.too_short += taken < duration.least ? 1 : 0;
    reading.usual += taken >= duration.least && taken <= duration.usual_most ? 1 : 0;
  }
  return reading;
}

}  // namespace

isa::Instruction instruction_of(Cpu cpu, const Observation& seen) {
  return seen.code.size == 0 ? isa::Instruction{} : isa::decode(cpu, seen.pc, seen.code.bytes);
}

bool could_change(const CpuLayout& cpu, const isa::Instruction& instruction,
                  const RegisterRow& before, const RegisterRow& after) {
  const isa::Operand& target = instruction.destination;
  const bool to_register = target.kind == OperandKind::Register;
  const bool sets_status = isa::sets_status(instruction, cpu);
  std::uint32_t may_change = instruction.registers_written;
  if (instruction.flow >= isa::Flow::Call || (sets_status && cpu.supervisor_bit != 0)) {
    may_change |= 1U << cpu.stack_pointer;
  }
  if ((changed_registers(cpu, before, after) & ~may_change) != 0) return false;
  if (sets_status) return true;
  const std::uint32_t status = changed_status(cpu, before, after);
  if ((status & (cpu.interrupt_mask | cpu.decimal_bit)) != 0) return false;
  if ((isa::flags_of(cpu.id, status) & ~instruction.flags_written) != 0) return false;

  const isa::Operand& source = instruction.source;
  if (!to_register || source.kind != OperandKind::Immediate || source.value == 0) return true;
  if (!before.has(target.base) || !after.has(target.base)) return true;
  if (instruction.action == isa::Action::Move) {
    return ((after[target.base] ^ source.value) & 0xffU) == 0;
  }
  const bool counts =
      (instruction.action == isa::Action::Add || instruction.action == isa::Action::Subtract) &&
      instruction.flags_read == 0;
  return !counts || before[target.base] != after[target.base];
}

void FlowEvidence::add(const isa::Instruction& first, const isa::Instruction& second,
                       Address distance) {
  const auto count = [&](const isa::Instruction& instruction, Tally& tally) {
    if (instruction.length == 0 || instruction.flow != isa::Flow::Next) return;
    ++tally.cases;
    tally.misses += distance != instruction.length ? 1 : 0;
  };
  count(first, own);
  count(second, next);
}

// An interrupt is a miss for both.
bool FlowEvidence::favours_next() const {
  return next.cases >= 2 + 5 * next.misses && own.misses >= 1 + 2 * next.misses &&
         10 * own.misses >= own.cases;
}

bool FlowEvidence::leans_to_next() const {
  return favours_next() ||
         (next.cases > 2 * next.misses && own.misses > next.misses && 2 * own.misses >= own.cases);
}

void StateEvidence::add(const Observation& seen, const isa::Instruction& instruction) {
  if (last_) {
    const RegisterRow& last = last_->registers;
    const std::uint32_t changed = changed_registers(*cpu_, last, seen.registers);
    saw_change_ |= changed != 0 || changed_status(*cpu_, last, seen.registers) != 0;
    bool fits_before = true;
    bool fits_after = true;
    if (instruction.length != 0 && last_instruction_.length != 0) {
      fits_before = could_change(*cpu_, last_instruction_, last, seen.registers);
      fits_after = could_change(*cpu_, instruction, last, seen.registers);
    } else if (cpu_->id == Cpu::Mos6510) {
      // Whatever jumps leaves A, X and Y alone.
      const bool jumped = seen.pc - last_->pc - 1 >= 3;
      const bool changed_data = (changed & ~(1U << cpu_->stack_pointer)) != 0;
      const bool is_interrupt = ((last[cpu_->stack_pointer] - seen.registers[cpu_->stack_pointer]) &
                                 cpu_->stack_mask) == 3;
      if (jumped && !is_interrupt && !jumped_to_last_) {
        fits_before = !changed_data;
        fits_after = !changed_at_last_;
      }
      jumped_to_last_ = jumped;
      changed_at_last_ = changed_data;
    }
    before_ += fits_before && !fits_after ? 1 : 0;
    after_ += fits_after && !fits_before ? 1 : 0;
  }
  last_ = seen;
  last_instruction_ = instruction;
}

std::optional<StateTime> StateEvidence::verdict(unsigned margin) const {
  // Interrupts and an emulator's faults cast a few votes for the wrong side.
  constexpr unsigned lead = 4;
  if (before_ >= lead * after_ + margin) return StateTime::Before;
  if (after_ >= lead * before_ + margin) return StateTime::After;
  return std::nullopt;
}

Duration duration_of(Cpu cpu, const Observation& seen, const isa::Instruction& instruction) {
  constexpr Duration any_mos6510{2, 7};
  constexpr Duration any_m68000{4, 24};
  switch (cpu) {
    case Cpu::Mos6510: {
      if (instruction.length == 0) return any_mos6510;
      const BusPlan& plan = bus_plan(seen.code.bytes[0]);
      return {std::ssize(plan) - std::ranges::count_if(plan, is_optional), std::ssize(plan)};
    }
    case Cpu::M68000:
      return instruction.length == 0 ? any_m68000 : m68000_duration(instruction);
  }
  std::abort();
}

// An emulator may have one instruction in ten too fast, and DMA may hold up most of them.
bool ClockReading::is_possible() const { return 10 * too_short <= cases && 10 * usual >= cases; }

bool ClockReading::is_convincing() const {
  return cases >= 2 && 20 * too_short <= cases && 2 * usual >= cases;
}

ClockReading read_clock(const Machine& machine, std::span<const Cycle> column,
                        std::span<const Duration> durations, std::optional<ClockKind> kind) {
  Cycle step = 0;
  for (std::size_t i = 1; i < column.size(); ++i) {
    if (column[i] > column[i - 1]) step = std::gcd(step, column[i] - column[i - 1]);
  }
  // The CPU's own clock, a multiple of it, or the beam's columns. A 68000's clocks come in pairs.
  const Cycle pair = machine.clocks_per_column;
  std::vector<std::pair<Cycle, Cycle>> rates{{1, 1}};
  if (step > pair) rates.emplace_back(step, pair);
  if (pair > 1) rates.emplace_back(1, pair);

  const auto merit = [](const ClockReading& each) { return 1L * each.usual - 2L * each.too_short; };
  std::optional<ClockReading> best;
  for (const auto& [ticks, per] : rates) {
    using enum ClockKind;
    for (const ClockKind each : {Start, End, Length, PreviousLength}) {
      if (kind.value_or(each) != each) continue;
      const ClockReading reading = tried(machine, column, durations, {each, ticks, per});
      if (!best || (merit(reading) > merit(*best) && reading.is_convincing())) {
        best = reading;
      } else if (each == PreviousLength && best->kind == Length && ticks == best->ticks) {
        best->has_rival |= merit(reading) == merit(*best);
      }
    }
  }
  return best.value_or(ClockReading{ClockKind::None});
}

Cycle ticks_between(const Machine& machine, const ClockReading& reading, Cycle from, Cycle to) {
  if (to >= from) return to - from;
  const Cycle line = Cycle{machine.columns} * machine.clocks_per_column;
  const Cycle frame = line * machine.lines * reading.ticks / reading.per;
  for (const Cycle period : {frame, Cycle{1} << 16U, Cycle{1} << 24U, Cycle{1} << 32U}) {
    const Cycle ticks = to + period - from;
    if (from < period && reading.clocks(ticks) <= 2 * line) return ticks;
  }
  return to - from;
}

}  // namespace latchtrace::logs
