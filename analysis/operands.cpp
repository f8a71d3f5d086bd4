#include "analysis/operands.hpp"

#include <optional>

namespace latchtrace {

namespace {

using isa::Action;
using OperandKind = isa::Operand::Kind;

std::uint32_t bit_mask(const isa::Instruction& instruction, std::uint32_t number) {
  return 1U << (number % (8U * std::max<unsigned>(instruction.size, 1)));
}

// Follows some bits of a value through the registers and flags.
class BitFollower {
 public:
  explicit BitFollower(Address origin) : origin_(origin) {}

  [[nodiscard]] bool any_left() const {
    return flags_ != 0 || std::ranges::any_of(registers_, std::identity{});
  }

  // `read_bits` are the followed bits in the instruction's memory operand. True if it uses them.
  bool step(const isa::Instruction& instruction, const DataAccesses& data, Registers before,
            std::uint32_t read_bits) {
    if ((instruction.flags_read & flags_) != 0 && instruction.condition != 0) return true;
    const std::uint32_t size_mask = mask_of_size(instruction.size);
    const Outcome outcome = apply(instruction, operand_values(instruction, data, before),
                                  bits_in(instruction.source, read_bits) & size_mask,
                                  bits_in(instruction.destination, read_bits) & size_mask);
    flags_ = (flags_ & ~instruction.flags_written) | (outcome.flags & instruction.flags_written);
    // Writing the value back acknowledges it, and a push only saves a register.
    if (data.write && outcome.bits != 0) {
      return data.write.address != origin_ && instruction.destination.base_step >= 0;
    }
    const isa::Operand& destination = instruction.destination;
    if (destination.kind == OperandKind::Register &&
        (instruction.registers_written >> destination.base & 1U) != 0) {
      registers_[destination.base] = (registers_[destination.base] & ~size_mask) | outcome.bits;
    }
    return false;
  }

 private:
  struct Outcome {
    std::uint32_t bits = 0;
    std::uint8_t flags = 0;
  };

  [[nodiscard]] std::uint32_t bits_in(const isa::Operand& operand, std::uint32_t read_bits) const {
    if (operand.kind == OperandKind::Register) return registers_[operand.base];
    return operand.kind == OperandKind::Memory ? read_bits : 0;
  }

  static Outcome apply(const isa::Instruction& instruction, OperandValues values,
                       std::uint32_t source, std::uint32_t destination) {
    const std::uint32_t size_mask = mask_of_size(instruction.size);
    const std::uint32_t sign = size_mask ^ (size_mask >> 1U);
    const auto result = [&](std::uint32_t bits, bool carry = false) {
      bits &= size_mask;
      return Outcome{bits, static_cast<std::uint8_t>((bits != 0 ? isa::Zero : 0) |
                                                     ((bits & sign) != 0 ? isa::Negative : 0) |
                                                     (carry ? isa::Carry | isa::Extend : 0))};
    };
    const std::uint32_t masked = (destination & values.source) | (source & values.destination);
    const unsigned count = std::clamp(values.source, 1U, 31U);
    switch (instruction.action) {
      case Action::Move:
        return result(source);
      case Action::And:
        return result(masked);
      case Action::TestMask:
        return {0, static_cast<std::uint8_t>(masked != 0 ? isa::Zero : 0)};
      case Action::TestBit:
        return result(destination & bit_mask(instruction, values.source));
      case Action::ShiftLeft:
      case Action::RotateLeft:
        return result(destination << count, ((destination << (count - 1)) & sign) != 0);
      case Action::ShiftRight:
      case Action::RotateRight:
        return result(destination >> count, ((destination >> (count - 1)) & 1U) != 0);
      case Action::Compare:
        return result(source | destination, (source | destination) != 0);
      default:
        return result(source | destination);
    }
  }

  Address origin_;
  std::array<std::uint32_t, m68000_register::Count> registers_{};
  std::uint8_t flags_ = 0;
};

}  // namespace

OperandValues operand_values(const isa::Instruction& instruction, const DataAccesses& data,
                             Registers before) {
  const auto value_of = [&](const isa::Operand& operand, const Datum& read) -> std::uint32_t {
    if (operand.kind == OperandKind::Register) {
      return operand.base < before.size() ? before[operand.base] : 0;
    }
    return operand.kind == OperandKind::Memory ? read.value : operand.value;
  };
  const bool source_is_read = instruction.source.kind == OperandKind::Memory;
  const std::uint32_t mask = mask_of_size(instruction.size);
  return {value_of(instruction.source, data.reads[0]) & mask,
          value_of(instruction.destination, data.reads[source_is_read ? 1 : 0]) & mask};
}

isa::Instruction instruction_at(Cpu cpu, const Frame& frame, std::size_t step) {
  const Step& at = frame.steps[step];
  return isa::decode(cpu, at.pc, instruction_bytes(at, frame.accesses_of(at)));
}

std::array<std::uint32_t, 2> comparison_operands(Cpu cpu, const Frame& frame, std::size_t step) {
  const isa::Instruction instruction = instruction_at(cpu, frame, step);
  const auto [source, destination] =
      operand_values(instruction, data_accesses(instruction, frame.accesses_of(frame.steps[step])),
                     frame.before(step));
  if (instruction.flow == isa::Flow::Branch) return {source, 0};
  switch (instruction.action) {
    case Action::Move:
      return {source, 0};
    case Action::Test:
    case Action::ShiftLeft:
    case Action::ShiftRight:
    case Action::RotateLeft:
    case Action::RotateRight:
      return {destination, 0};
    case Action::TestBit:
    case Action::ChangeBit:
      return {destination, bit_mask(instruction, source)};
    default:
      return {destination, source};
  }
}

std::uint32_t latch_bits_in(const Machine& machine, const Latch& latch, const Datum& read) {
  std::uint32_t bits = 0;
  for (unsigned index = 0; index < read.size; ++index) {
    const Address address = read.address + index;
    bits <<= 8U;
    if (machine.chip_register(address) != latch.address) continue;
    const unsigned bytes_after =
        machine.chip_register_size - 1 - address % machine.chip_register_size;
    bits |= (latch.bits >> (8 * bytes_after)) & 0xffU;
  }
  return bits;
}

const Latch* latch_read_by(const Machine& machine, const Datum& read) {
  if (!read.chip) return nullptr;
  for (unsigned index = 0; index < read.size; index += machine.chip_register_size) {
    if (const Latch* latch = machine.latch_at(read.address + index)) return latch;
  }
  return nullptr;
}

bool uses_bits_read(const Machine& machine, const Frame& frame, std::size_t step,
                    std::uint32_t bits) {
  constexpr std::size_t reach = 48;  // instructions
  const Address read_pc = frame.steps[step].pc;
  std::optional<BitFollower> follower;
  for (std::size_t at = step; at < std::min(step + reach, frame.steps.size()); ++at) {
    if (frame.steps[at].kind != StepKind::Instruction) continue;
    if (at != step && frame.steps[at].pc == read_pc) break;
    const isa::Instruction instruction = instruction_at(machine.cpu.id, frame, at);
    const DataAccesses data = data_accesses(instruction, frame.accesses_of(frame.steps[at]));
    if (!follower) follower.emplace(data.reads[0].address);
    if (follower->step(instruction, data, frame.before(at), at == step ? bits : 0)) return true;
    if (!follower->any_left()) break;
  }
  return false;
}

}  // namespace latchtrace
