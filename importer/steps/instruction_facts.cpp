#include "importer/steps/instruction_facts.hpp"

#include <algorithm>

#include "isa/traits.hpp"

namespace latchtrace::logs {

namespace {

using isa::Action;
using isa::Flow;
using isa::Operand;

constexpr std::uint32_t mask_of_size(unsigned bytes) { return ~0U >> (32 - 8 * bytes); }

}  // namespace

[[gnu::noinline]] InstructionFacts::InstructionFacts(Cpu cpu, Address pc, const Code& code)
    : pc_(pc), code_(std::bit_cast<CodeWords>(code)), cpu_(cpu) {
  if (code.size == 0) return;
  const isa::Instruction decoded = isa::decode(cpu, pc, {code.bytes.data(), code.size});
  for (unsigned i = 0; i < std::min<unsigned>(decoded.length, 4); ++i) {
    step_code_ |= std::uint32_t{code.bytes[i]} << (24 - 8 * i);
  }
  whole_ = code.size >= decoded.length;
  if (!whole_) return;
  instruction_ = decoded;
  shows_ = what_shows();
  target_ = fixed_target(decoded);
  const bool goes_on =
      decoded.flow == Flow::Next || decoded.flow == Flow::Stop || decoded.flow == Flow::Branch;
  ways_ = {goes_on ? pc + decoded.length : nowhere, target_.value_or(nowhere)};
  may_be_longer_ = decoded.flow == Flow::Branch && code.assembled && cpu == Cpu::M68000;

  std::array<std::uint8_t, sizeof(Code)> own{};
  own.fill(0xff);
  std::fill(own.begin() + decoded.length, own.begin() + code.bytes.size(), 0);
  own_ = std::bit_cast<CodeWords>(own);
}

InstructionFacts::Shows InstructionFacts::what_shows() const {
  const Operand& source = instruction_.source;
  const Operand& destination = instruction_.destination;
  const CpuLayout& cpu = layout_of(cpu_);
  // A stack pointer that counts within a page holds no address.
  const auto is_stack_offset = [&](std::uint8_t number) {
    return cpu.stack_base != 0 && number == cpu.stack_pointer;
  };
  const auto is_plain_register = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Register && operand.base < cpu.status &&
           !is_stack_offset(operand.base);
  };
  const auto is_data = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Memory && !is_stack_offset(operand.base);
  };
  if (instruction_.mnemonic == "movep") return Shows::Nothing;  // every other byte
  if (is_data(source) && is_plain_register(destination)) return Shows::Load;
  const bool source_shows = is_plain_register(source) || source.kind == Operand::Kind::Immediate;
  const bool stores = instruction_.action == Action::Move && is_data(destination);
  return stores && source_shows ? Shows::Store : Shows::Nothing;
}

std::optional<bool> InstructionFacts::leads_to(Address next) const {
  constexpr Address long_branch = 4;
  if (ways_[0] == nowhere && ways_[1] == nowhere) return std::nullopt;
  return may_lead_to(next) || (may_be_longer_ && next == pc_ + long_branch);
}

std::optional<Address> InstructionFacts::successor(std::uint32_t status) const {
  if (!whole_) return std::nullopt;
  const unsigned flags = isa::flags_of(cpu_, status) & 15U;
  const bool is_counted_loop = instruction_.source.kind == Operand::Kind::Register;
  const bool taken = is_counted_loop || ((instruction_.condition >> flags) & 1U) != 0;
  const bool falls_through = instruction_.flow == Flow::Next || instruction_.flow == Flow::Stop ||
                             (instruction_.flow == Flow::Branch && !taken);
  return falls_through ? pc_ + instruction_.length : target_;
}

bool InstructionFacts::writes_status() const {
  const unsigned status = layout_of(cpu_).status;
  const Operand& destination = instruction_.destination;
  return instruction_.flow == Flow::InterruptReturn || instruction_.flow == Flow::Stop ||
         (destination.kind == Operand::Kind::Register && destination.base == status);
}

inline std::optional<std::uint32_t> InstructionFacts::loaded(const RegisterRow& before,
                                                             const RegisterRow& after) const {
  const unsigned index = instruction_.destination.base;
  if (!after.has(index)) return std::nullopt;
  const std::uint32_t mask = mask_of_size(instruction_.size);
  const std::uint32_t result = after[index] & mask;
  if (instruction_.action == Action::Move) return result;
  if (!before.has(index)) return std::nullopt;
  const std::uint32_t other = before[index] & mask;
  if (instruction_.action == Action::Xor) return result ^ other;
  if (instruction_.action == Action::Or && other == 0) return result;
  if (instruction_.action == Action::And && other == mask) return result;
  return std::nullopt;
}

std::optional<Transferred> InstructionFacts::transferred(const RegisterRow& before,
                                                         const RegisterRow& after) const {
  if (shows_ == Shows::Nothing) return std::nullopt;
  if (shows_ == Shows::Load) {
    const std::optional<std::uint32_t> value = loaded(before, after);
    return value ? std::optional(Transferred{AccessKind::Read, *value}) : std::nullopt;
  }
  const Operand& source = instruction_.source;
  const bool is_immediate = source.kind == Operand::Kind::Immediate;
  if (!is_immediate && !before.has(source.base)) return std::nullopt;
  const std::uint32_t value = is_immediate ? source.value : before[source.base];
  return Transferred{AccessKind::Write, value & mask_of_size(instruction_.size)};
}

std::optional<Address> InstructionFacts::address(const RegisterRow& before) const {
  const Operand& operand = shows_ == Shows::Load ? instruction_.source : instruction_.destination;
  // An Operand does not say whether its index is a word or a long, so both must give one address.
  const auto index =
      static_cast<std::int32_t>(operand.index == Operand::no_register ? 0 : before[operand.index]);
  if (index != static_cast<std::int16_t>(index)) return std::nullopt;
  return address_of(operand, instruction_, cpu_, before.values.data(), before.known);
}

}  // namespace latchtrace::logs
