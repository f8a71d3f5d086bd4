#include "importer/steps/interrupt_finder.hpp"

#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::logs {

namespace {

using isa::Flow;

constexpr unsigned mos6510_frame_size = interrupt_entry(Cpu::Mos6510).frame_size;
constexpr unsigned m68000_frame_size = interrupt_entry(Cpu::M68000).frame_size;
constexpr std::size_t max_returns = 256;
constexpr std::size_t max_handlers = 4096;

std::optional<std::uint8_t> mos6510_stack_after(const InstructionFacts& facts,
                                                const RegisterRow& before) {
  using namespace mos6510_register;
  const isa::Instruction& instruction = facts.instruction();
  if (!facts.is_whole() || !before.has(Sp)) return std::nullopt;
  switch (instruction.flow) {
    case Flow::Call:
      return before[Sp] - 2;
    case Flow::Return:
      return before[Sp] + 2;
    case Flow::InterruptReturn:
      return before[Sp] + mos6510_frame_size;
    case Flow::Trap:
      return before[Sp] - mos6510_frame_size;
    default:
      break;
  }
  const int moved = instruction.source.base_step + instruction.destination.base_step;
  if (moved != 0 || (instruction.registers_written & (1U << Sp)) == 0) return before[Sp] + moved;
  if (instruction.mnemonic == "txs" && before.has(X)) return before[X];
  return std::nullopt;
}

bool is_below_frame(std::uint8_t stack, const RegisterRow& next) {
  return next[mos6510_register::Sp] == static_cast<std::uint8_t>(stack - mos6510_frame_size);
}

void undo_mos6510_entry(const InstructionFacts& facts, const RegisterRow& last, RegisterRow& row) {
  using namespace mos6510_register;
  if (row.has(Sp)) row.values[Sp] = (row[Sp] + mos6510_frame_size) & 0xffU;
  const std::string_view mnemonic = facts.instruction().mnemonic;
  const bool kept = !facts.writes_status() && mnemonic != "cli";
  const bool masked = mnemonic == "sei" || (kept && (last[Status] & mos6510::InterruptBit) != 0);
  if (!masked) row.values[Status] &= ~std::uint32_t{mos6510::InterruptBit};
}

void undo_m68000_entry(const RegisterRow& last, RegisterRow& row) {
  using namespace m68000_register;
  row.values[Status] =
      (last[Status] & ~m68000_status::flags) | (row[Status] & m68000_status::flags);
  if (!row.has(Sp)) return;
  row.values[Sp] += m68000_frame_size;
  if ((last[Status] & m68000_status::supervisor) != 0) return;
  if (row.has(InactiveSp)) {
    std::swap(row.values[Sp], row.values[InactiveSp]);
  } else {
    row.values[Sp] = last[Sp];
  }
}

}  // namespace

InterruptFinder::Evidence InterruptFinder::by_flow(const InstructionFacts& facts,
                                                   Address next) const {
  const std::optional<bool> leads = facts.leads_to(next);
  if (leads == true || !facts.is_whole() || facts.instruction().flow == Flow::Trap) {
    return Evidence::None;
  }
  if (handlers_.contains(next)) return Evidence::Interrupt;
  return leads ? Evidence::StrayPc : Evidence::None;
}

InterruptFinder::Evidence InterruptFinder::between(const InstructionFacts& facts,
                                                   const Observation& last,
                                                   const Observation& next) const {
  const auto verdict = [](bool entered) { return entered ? Evidence::Interrupt : Evidence::None; };
  switch (cpu_) {
    case Cpu::Mos6510: {
      const std::optional<std::uint8_t> stack = mos6510_stack_after(facts, last.registers);
      return stack ? verdict(is_below_frame(*stack, next.registers)) : by_flow(facts, next.pc);
    }
    case Cpu::M68000:
      break;
  }
  if (facts.leads_to(next.pc) == true) return Evidence::None;
  constexpr std::uint32_t mask = m68000_status::interrupt_mask;
  if ((last.registers.status_bits & mask) != mask) return by_flow(facts, next.pc);
  const std::uint32_t level = next.registers[m68000_register::Status] & mask;
  if (facts.writes_status())
    return verdict(level != 0 && by_flow(facts, next.pc) != Evidence::None);
  return verdict(facts.is_whole() && level > (last.registers[m68000_register::Status] & mask));
}

bool InterruptFinder::in_place_of(const InstructionFacts& facts, const Observation& last,
                                  const Observation& next) const {
  if (facts.leads_to(next.pc) == true || facts.instruction().flow == Flow::Trap) return false;
  if (!last.registers.has(mos6510_register::Sp)) return by_flow(facts, next.pc) != Evidence::None;
  return is_below_frame(last.registers[mos6510_register::Sp], next.registers);
}

Observation InterruptFinder::before_entry(const InstructionFacts& facts, const Observation& last,
                                          const Observation& handler) const {
  Observation guess{.registers = handler.registers};
  switch (cpu_) {
    case Cpu::Mos6510:
      undo_mos6510_entry(facts, last.registers, guess.registers);
      break;
    case Cpu::M68000:
      undo_m68000_entry(last.registers, guess.registers);
      break;
  }
  const unsigned status = layout_of(cpu_).status;
  guess.pc =
      facts.successor(guess.registers[status]).value_or(returns_.empty() ? 0 : returns_.back());
  if (last.cycle && handler.cycle) {
    guess.cycle = std::max(*last.cycle, *handler.cycle - interrupt_entry(cpu_).clocks);
  }
  return guess;
}

void InterruptFinder::follow(const InstructionFacts& facts, Address pc) {
  const Flow flow = facts.instruction().flow;
  if (flow == Flow::Call || flow == Flow::Trap) expect_return_to(pc + facts.instruction().length);
  const bool returns = flow == Flow::Return || flow == Flow::InterruptReturn;
  if (returns && !returns_.empty()) returns_.pop_back();
}

void InterruptFinder::enter(Address put_off, Address handler) {
  expect_handler(handler);
  expect_return_to(put_off);
}

void InterruptFinder::expect_handler(Address handler) {
  if (handlers_.size() < max_handlers) handlers_.insert(handler);
}

[[gnu::noinline]] void InterruptFinder::expect_return_to(Address address) {
  if (returns_.size() == max_returns) returns_.pop_front();
  returns_.push_back(address);
}

}  // namespace latchtrace::logs
