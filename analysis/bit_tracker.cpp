#include "analysis/bit_tracker.hpp"

#include <algorithm>
#include <utility>

#include "analysis/latch_history.hpp"

namespace latchtrace {

using isa::Action;
using isa::Operand;

BitTracker::Carried BitTracker::Carried::shifted(int left) const {
  constexpr int width = 32;
  if (left <= -width || left >= width) return {};
  return {read, left >= 0 ? bits << left : bits >> -left, shift + left};
}

void BitTracker::add_read(Access access) {
  uses_.emplace_back();
  if (access.kind() == AccessKind::Read) fresh_read_ = access;
}

BitUses BitTracker::retire() {
  const BitUses uses = uses_.front();
  uses_.pop_front();
  ++oldest_read_;
  if (uses_.empty()) {
    for (std::size_t slot = 0; slot < processor_.registers.size() + flag_count; ++slot)
      set(slot, {});
    memory_.clear();
    may_carry_.reset();
  }
  return uses;
}

void BitTracker::execute(const Frame& frame, std::size_t step) {
  const Step& at = frame.steps[step];
  if (at.kind == StepKind::Gap) {
    processor_ = {};
  } else if (at.kind == StepKind::Interrupt) {
    if (nesting_.abandon_if_overdue(frame.number)) interrupted_.clear();
    nesting_.enter(frame, step);
    interrupted_.push_back(std::exchange(processor_, {}));
  } else {
    if (processor_.busy != 0 || concerns(frame.accesses_of(at))) follow(frame, step);
    nesting_.pass(frame, step);
    for (; interrupted_.size() > nesting_.depth(); interrupted_.pop_back())
      processor_ = interrupted_.back();
  }
}

bool BitTracker::carries_any() const {
  return processor_.busy != 0 || !memory_.empty() ||
         std::ranges::any_of(interrupted_, [](const Processor& saved) { return saved.busy != 0; });
}

void BitTracker::follow(const Frame& frame, std::size_t step) {
  const isa::Instruction& instruction = decoded_.of(frame, frame.steps[step]);
  if (instruction.flow == isa::Flow::Branch || instruction.condition != 0) {
    for (std::size_t flag = 0; flag < flag_count; ++flag) {
      const Carried& value = processor_.flags.at(flag);
      BitUses* uses = (instruction.flags_read >> flag & 1U) != 0 ? uses_of(value) : nullptr;
      if (uses != nullptr) uses->tested |= value.register_bits();
    }
  } else if (instruction.flow == isa::Flow::Next) {
    operate(instruction, frame, step);
  }
  fresh_read_.reset();
}

bool BitTracker::concerns(std::span<const Access> accesses) const {
  if (fresh_read_) return true;
  return !memory_.empty() && std::ranges::any_of(accesses, [&](Access access) {
    return access.kind() != AccessKind::Fetch && may_concern(access);
  });
}

void BitTracker::operate(const isa::Instruction& instruction, const Frame& frame,
                         std::size_t step) {
  const std::span<const Access> accesses = frame.accesses_of(frame.steps[step]);
  const Operand& target = instruction.destination;
  if (instruction.source.kind == Operand::Kind::RegisterList ||
      target.kind == Operand::Kind::RegisterList) {
    return;  // what is saved around a call comes back as it was
  }
  if ((processor_.busy & (instruction.registers_read | instruction.registers_written |
                          instruction.flags_written << m68000_register::Count)) == 0 &&
      !concerns(accesses)) {
    return;
  }
  const DataAccesses data = data_accesses(instruction, accesses);
  const bool source_in_memory = instruction.source.kind == Operand::Kind::Memory;
  const Carried source = load(instruction.source, data.reads[0], instruction.size);
  const Carried destination =
      load(target, data.reads.at(source_in_memory ? 1 : 0), instruction.size);
  for (const Operand& operand : {instruction.source, target}) {
    if (operand.index != Operand::no_register) keep(processor_.registers.at(operand.index));
  }
  const Outcome outcome = outcome_of(instruction, source, destination,
                                     operand_values(instruction, data, frame.before(step)));
  set_flags(instruction, outcome, source);
  if (!outcome.is_stored) return;
  if (target.kind == Operand::Kind::Register && target.base < processor_.registers.size()) {
    set(target.base, outcome.result);
  } else if (data.write) {
    const bool acknowledges = data.write.chip && machine_.latch_at(data.write.address) != nullptr;
    if (target.base != machine_.cpu.stack_pointer && !acknowledges) keep(outcome.result);
    if (!data.write.chip) store(data.write, outcome.result);
  }
}

BitTracker::Outcome BitTracker::outcome_of(const isa::Instruction& instruction, Carried source,
                                           Carried destination, OperandValues values) {
  if (instruction.action == Action::Move) return {source};
  // Of two reads that meet, only one is followed further.
  if (source.bits != 0) keep(destination);
  const Carried value = source.bits != 0 ? source : destination;
  const std::uint32_t other = source.bits != 0 ? values.destination : values.source;
  const std::uint32_t all = mask_of_size(instruction.size);
  const unsigned width = std::popcount(all);
  const int count = static_cast<int>(values.source % 64);
  switch (instruction.action) {
    case Action::Compare:
    case Action::Test:
      return {value, value, false};
    case Action::TestMask:
      return {value.masked(other), {}, false};
    case Action::TestBit:
      return {destination.masked(1U << (values.source % width)), {}, false};
    case Action::And:
      return {value.masked(other)};
    case Action::Xor:
      return {value};
    case Action::Or:
      if (instruction.source.kind == Operand::Kind::Immediate) return {value.masked(~other)};
      for (const Carried& part : {source, destination}) {
        if (BitUses* uses = uses_of(part)) uses->accumulated = true;
      }
      return {value};
    case Action::ShiftLeft:
    case Action::RotateLeft:
      return {destination.shifted(count).masked(all),
              destination.shifted(count - 1).masked(1U << (width - 1))};
    case Action::ShiftRight:
    case Action::RotateRight:
      return {destination.shifted(-count), destination.shifted(1 - count).masked(1)};
    default:
      keep(value);
      return {};
  }
}

void BitTracker::set_flags(const isa::Instruction& instruction, const Outcome& outcome,
                           Carried source) {
  const std::uint32_t top = std::bit_floor(mask_of_size(instruction.size));
  // BIT copies its operand's top two bits to N and V, whatever the mask.
  const bool copies_top = instruction.action == Action::TestMask;
  const bool compares = instruction.action == Action::Compare;
  const std::array<Carried, flag_count> flags{
      instruction.action == Action::Test ? Carried{} : outcome.carry,
      copies_top ? source.masked(top >> 1U) : Carried{}, outcome.result,
      (copies_top ? source : outcome.result).masked(compares ? ~0U : top), Carried{}};
  // A carry that is added or rotated in has gone into a calculation.
  if ((instruction.flags_read & isa::Carry) != 0 && instruction.action != Action::Move) {
    keep(processor_.flags.front());
  }
  for (std::size_t flag = 0; flag < flag_count; ++flag) {
    if ((instruction.flags_written >> flag & 1U) != 0)
      set(m68000_register::Count + flag, flags.at(flag));
  }
}

BitTracker::Carried BitTracker::load(const Operand& operand, const Datum& datum,
                                     unsigned size) const {
  if (operand.kind == Operand::Kind::Register && operand.base < processor_.registers.size()) {
    return processor_.registers.at(operand.base).masked(mask_of_size(size));
  }
  if (operand.kind != Operand::Kind::Memory || !datum) return {};
  const Address last = datum.address + datum.size - 1;
  if (datum.chip) {
    if (!fresh_read_ || !fresh_read_->range().overlaps({datum.address, last})) return {};
    const Address register_last = fresh_read_->address() | (machine_.chip_register_size - 1);
    const Carried whole{oldest_read_ + uses_.size() - 1, mask_of_size(machine_.chip_register_size)};
    return whole.shifted(8 * static_cast<int>(last - register_last))
        .masked(mask_of_size(datum.size));
  }
  Carried value;
  for (Address at = datum.address; at <= last; ++at) {
    const auto found = memory_.find(at);
    if (found == memory_.end() || found->second.read < oldest_read_) continue;
    const Carried part = found->second.shifted(8 * static_cast<int>(last - at));
    value = {part.read, part.bits | (part.read == value.read ? value.bits : 0), part.shift};
  }
  return value;
}

void BitTracker::store(const Datum& datum, Carried value) {
  for (unsigned n = 0; n < datum.size; ++n) {
    const Address at = datum.address + n;
    const Carried part = value.shifted(-8 * static_cast<int>(datum.size - 1 - n)).masked(0xff);
    if (part.bits == 0) {
      memory_.erase(at);
    } else {
      memory_[at] = part;
      may_carry_.set(at / 2 % filter_size);
    }
  }
}

void BitTracker::set(std::size_t slot, Carried value) {
  if (uses_of(value) == nullptr) value = {};
  const std::size_t registers = processor_.registers.size();
  (slot < registers ? processor_.registers.at(slot) : processor_.flags.at(slot - registers)) =
      value;
  processor_.busy = (processor_.busy & ~(1U << slot)) | (value.bits != 0 ? 1U << slot : 0U);
}

BitUses* BitTracker::uses_of(const Carried& value) {
  return value.bits == 0 || value.read < oldest_read_ ? nullptr : &uses_[value.read - oldest_read_];
}

void BitTracker::keep(const Carried& value) {
  if (BitUses* uses = uses_of(value)) uses->kept |= value.register_bits();
}

bool uses_bits_read(const Machine& machine, const Frame& frame, std::size_t step,
                    std::uint32_t bits) {
  constexpr std::size_t reach = 48;  // steps
  const std::span<const Access> accesses = frame.accesses_of(frame.steps[step]);
  const Datum read = data_accesses(instruction_at(machine.cpu.id, frame, step), accesses).reads[0];
  const auto bits_in = [&](Access access) -> std::uint32_t {
    const Address bytes_after = read.address + read.size - 1 - access.range().last;
    if (access.kind() != AccessKind::Read || !access.is_chip() || bytes_after >= read.size)
      return 0;
    return ((bits >> (8 * bytes_after)) & mask_of_size(access.range().size()))
           << lane_of(machine, access);
  };
  const auto access = std::ranges::find_if(accesses, bits_in);
  if (access == accesses.end()) return false;

  const Header header{.machine = &machine};
  BitTracker tracker(header);
  tracker.add_read(*access);
  tracker.execute(frame, step);
  for (std::size_t at = step + 1; at < std::min(step + reach, frame.steps.size()); ++at) {
    if (!tracker.carries_any() || frame.steps[at].pc == frame.steps[step].pc) break;
    tracker.execute(frame, at);
  }
  return (tracker.retire().used() & bits_in(*access)) != 0;
}

}  // namespace latchtrace
