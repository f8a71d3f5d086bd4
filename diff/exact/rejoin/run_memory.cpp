#include "diff/exact/rejoin/run_memory.hpp"

#include <algorithm>

#include "analysis/effects.hpp"
#include "diff/exact/operand_solver.hpp"
#include "isa/traits.hpp"

namespace latchtrace::exact {

namespace {

using isa::Action;
using isa::Operand;

constexpr std::uint32_t is_digest = 1U << 31U;

// FNV-1a, a word at a time.
constexpr std::uint32_t stirred(std::uint32_t digest, std::uint32_t word) {
  return (digest ^ word) * 0x01000193U;
}

}  // namespace

RunMemory::RunMemory(const Machine& machine, const Coverage& common, std::uint32_t salt)
    : cpu_(machine.cpu), registers_(common.registers), salt_(salt) {}

const RunMemory::Cell* RunMemory::find(Address address) const {
  const Cell* cell = cells_.find(address);
  return cell != nullptr && cell->epoch != 0 ? cell : nullptr;
}

// A pointer is seldom the target of a store that the log cannot place.
std::optional<std::uint8_t> RunMemory::value_at(Address address) const {
  const Cell* cell = find(address);
  if (cell == nullptr || (cell->content & is_digest) != 0) return std::nullopt;
  return cell->content;
}

std::optional<Address> RunMemory::address_of(const Operand& operand,
                                             const isa::Instruction& instruction,
                                             Registers before) const {
  if (!operand.through_pointer)
    return isa::address_of(operand, instruction, cpu_.id, before.data(), registers_);
  const bool has_index = operand.index != Operand::no_register;
  if (has_index && !shows(operand.index)) return std::nullopt;
  const Address index = has_index ? before[operand.index] : 0;
  const Address mask = instruction.length == 2 ? 0xff : cpu_.address_mask;
  const bool indexes_pointer = operand.index == mos6510_register::X;
  const Address pointer = operand.value + (indexes_pointer ? index : 0);
  const std::optional<std::uint8_t> low = value_at(pointer & mask);
  const std::optional<std::uint8_t> high = value_at((pointer + 1) & mask);
  if (!low || !high) return std::nullopt;
  return (*low + (*high << 8U) + (indexes_pointer ? 0 : index)) & cpu_.address_mask;
}

Reach RunMemory::reach_of(const HeldStep& step, const isa::Instruction& instruction) const {
  Reach reach{.size = std::max<unsigned>(instruction.size, 1)};
  if (instruction.flow != isa::Flow::Next || instruction.action == Action::LoadAddress)
    return reach;
  const auto place_of = [&](const Operand& operand) -> Reach::Operand {
    if (operand.kind != Operand::Kind::Memory) return {};
    const std::optional<Address> address =
        moves_list(instruction) ? std::nullopt : address_of(operand, instruction, step.before());
    const bool in_stack_page =
        cpu_.stack_base != 0 && address && *address - cpu_.stack_base <= cpu_.stack_mask;
    return {true, operand.base == cpu_.stack_pointer || in_stack_page, address};
  };
  const Action action = instruction.action;
  const Reach::Operand destination = place_of(instruction.destination);
  reach.reads = {place_of(instruction.source),
                 action == Action::Move ? Reach::Operand{} : destination};
  if (stores(instruction)) reach.write = destination;
  return reach;
}

std::optional<std::uint32_t> RunMemory::value_stored(const HeldStep& step,
                                                     const isa::Instruction& instruction,
                                                     Address address) const {
  const Operand& source = instruction.source;
  if (instruction.action == Action::Move) {
    if (source.kind == Operand::Kind::Immediate) return source.value;
    const bool is_shown =
        source.kind == Operand::Kind::Register && source.base < cpu_.status && shows(source.base);
    return is_shown ? std::optional(step.before()[source.base]) : std::nullopt;
  }
  const std::optional<std::uint8_t> operand = value_at(address);
  if (cpu_.id != Cpu::Mos6510 || !operand || (instruction.flags_read != 0 && !shows(cpu_.status)))
    return std::nullopt;
  return modified_by(step.step().code >> 24U, mos6510_row(step.before()), *operand);
}

void RunMemory::store(const HeldStep& step, const isa::Instruction& instruction, const Reach& reach,
                      bool in_step) {
  if (!reach.write.is_used) return;
  if (!reach.write.address) {
    if (!in_step && !reach.write.is_stack) forget();
    return;
  }
  const Address address = *reach.write.address;
  if (const std::optional<std::uint32_t> value = value_stored(step, instruction, address))
    return confirm(address, reach.size, *value);

  std::uint32_t digest = stirred(step.step().code, 0);
  const std::uint32_t hidden = in_step ? 0 : salt_;
  const Registers before = step.before();
  for (std::size_t index = 0; index < before.size(); ++index) {
    const bool is_input = index == cpu_.status ? instruction.flags_read != 0
                                               : (instruction.registers_read >> index & 1U) != 0;
    if (is_input) digest = stirred(digest, shows(index) ? before[index] : hidden);
  }
  for (const Reach::Operand& read : reach.reads) {
    for (unsigned byte = 0; read.is_used && byte < reach.size; ++byte) {
      const Cell* cell = read.address ? find(*read.address + byte) : nullptr;
      digest = stirred(digest, cell != nullptr && cell->epoch == epoch_ ? cell->content : hidden);
    }
  }
  for (unsigned byte = 0; byte < reach.size; ++byte)
    cells_[address + byte] = {stirred(digest, byte) | is_digest, epoch_};
}

// Only the 68000 has operands of more than a byte.
void RunMemory::confirm(Address address, unsigned size, std::uint32_t value) {
  for (unsigned byte = 0; byte < size; ++byte)
    cells_[address + byte] = {(value >> (8 * (size - 1 - byte))) & 0xffU, epoch_};
}

RunMemory::Likeness RunMemory::compare(const RunMemory& other, Address address,
                                       unsigned size) const {
  Likeness likeness = Likeness::Same;
  for (unsigned byte = 0; byte < size; ++byte) {
    const Cell* own = find(address + byte);
    const Cell* theirs = other.find(address + byte);
    if (own == nullptr && theirs == nullptr && epoch_ == first_epoch &&
        other.epoch_ == first_epoch) {
      likeness = Likeness::Untouched;
    } else if (own == nullptr || theirs == nullptr || own->content != theirs->content ||
               own->epoch != epoch_ || theirs->epoch != other.epoch_) {
      return Likeness::Unknown;
    }
  }
  return likeness;
}

}  // namespace latchtrace::exact
