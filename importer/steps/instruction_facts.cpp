#include "importer/steps/instruction_facts.hpp"

#include <algorithm>

namespace latchtrace::logs {

namespace {

using isa::Action;
using isa::Flow;
using isa::Operand;

constexpr std::uint32_t mask_of_size(unsigned bytes) { return ~0U >> (32 - 8 * bytes); }

bool is_fixed_address(const Operand& operand) {
  return operand.kind == Operand::Kind::Memory && operand.base == Operand::no_register &&
         operand.index == Operand::no_register && !operand.through_pointer;
}

}  // namespace

InstructionFacts::InstructionFacts(Cpu cpu, Address pc, const Code& code)
    : pc_(pc), code_(code), cpu_(cpu) {
  if (code.size == 0) return;
  const isa::Instruction decoded = isa::decode(cpu, pc, {code.bytes.data(), code.size});
  for (unsigned i = 0; i < std::min<unsigned>(decoded.length, 4); ++i) {
    step_code_ |= std::uint32_t{code.bytes[i]} << (24 - 8 * i);
  }
  whole_ = code.size >= decoded.length;
  if (!whole_) return;
  instruction_ = decoded;
  shows_ = what_shows();
  const bool has_target =
      decoded.flow == Flow::Branch || decoded.flow == Flow::Jump || decoded.flow == Flow::Call;
  if (has_target && is_fixed_address(decoded.destination)) target_ = decoded.destination.value;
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
  if (!whole_) return std::nullopt;
  const Address distance = next - pc_;
  switch (instruction_.flow) {
    case Flow::Next:
    case Flow::Stop:
      return distance == instruction_.length;
    case Flow::Branch:  // a disassembly does not tell the 68000's short branch from its long one
      return next == target_ || distance == instruction_.length ||
             (code_.assembled && cpu_ == Cpu::M68000 && distance == 4);
    default:
      return target_ ? std::optional(next == *target_) : std::nullopt;
  }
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
  if (operand.through_pointer) return std::nullopt;
  Address address = operand.value;
  for (const std::uint8_t index : {operand.base, operand.index}) {
    if (index == Operand::no_register) continue;
    if (!before.has(index)) return std::nullopt;
    address += before[index];
  }
  switch (cpu_) {
    case Cpu::Mos6510:
      return address & (instruction_.length == 2 ? 0xffU : 0xffffU);
    case Cpu::M68000:
      break;
  }

  // An Operand does not say whether its index is a word or a long, so both must give one address.
  if (operand.index != Operand::no_register) {
    const auto index = static_cast<std::int32_t>(before[operand.index]);
    if (index != static_cast<std::int16_t>(index)) return std::nullopt;
  }
  if (operand.base_step >= 0) return address;
  // The stack pointer stays even.
  const unsigned least = operand.base == m68000_register::Sp ? 2 : 1;
  return address - std::max<unsigned>(instruction_.size, least);
}

}  // namespace latchtrace::logs
