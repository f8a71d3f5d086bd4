#include "analysis/operands.hpp"

#include <algorithm>

namespace latchtrace {

namespace {

using isa::Action;
using OperandKind = isa::Operand::Kind;

std::uint32_t bit_mask(const isa::Instruction& instruction, std::uint32_t number) {
  return 1U << (number % (8U * std::max<unsigned>(instruction.size, 1)));
}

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

}  // namespace latchtrace
