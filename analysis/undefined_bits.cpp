#include "analysis/undefined_bits.hpp"

#include "analysis/effects.hpp"

namespace latchtrace {

namespace {

using UndefinedValue = UndefinedBits::Value;

constexpr std::size_t first_flag_slot = m68000_register::Count;

UndefinedValue masked(UndefinedValue value, std::uint32_t mask) {
  return {value.bits & mask, value.origin};
}

UndefinedValue joined(UndefinedValue a, UndefinedValue b) {
  return {a.bits | b.bits, a.bits != 0 ? a.origin : b.origin};
}

// All of `mask`, if any bit is undefined.
UndefinedValue spread(UndefinedValue value, std::uint32_t mask) {
  return {value.bits != 0 ? mask : 0, value.origin};
}

// Calls `visit` with the entries of `range` on each page that has any.
void visit_pages(auto& table, AddressRange range, auto visit) {
  constexpr Address page_size = std::remove_cvref_t<decltype(table)>::page_size;
  for (Address at = range.first; at <= range.last; at = (at | (page_size - 1)) + 1) {
    const Address last = std::min(at | (page_size - 1), range.last);
    if (auto* entry = table.find(at)) visit(std::span(entry, last - at + 1));
  }
}

}  // namespace

void UndefinedBits::undefine(AddressRange range) {
  for (Address at = range.first; at < range.last; at += PagedTable<Cell>::page_size) cells_[at];
  cells_[range.last];
  visit_pages(cells_, range, [](std::span<Cell> cells) { std::ranges::fill(cells, Cell{0xff}); });
}

void UndefinedBits::define(AddressRange range) {
  visit_pages(cells_, range, [](std::span<Cell> cells) { std::ranges::fill(cells, Cell{}); });
}

std::uint32_t UndefinedBits::undefined_bytes(AddressRange range) const {
  std::uint32_t count = 0;
  visit_pages(cells_, range, [&](std::span<const Cell> cells) {
    for (const Cell cell : cells) count += cell.bits != 0 ? 1 : 0;
  });
  return count;
}

std::optional<Address> UndefinedBits::first_copy(AddressRange range, std::uint8_t bits) const {
  for (Address at = range.first; at <= range.last; ++at) {
    const Cell* cell = cells_.find(at);
    if (cell != nullptr && cell->is_copy && (cell->bits & bits) != 0) return at;
  }
  return std::nullopt;
}

std::optional<UndefinedRead> UndefinedBits::origin_of(Address address) const {
  const Cell* cell = cells_.find(address);
  return cell != nullptr && cell->is_copy ? std::optional(*origins_.find(address)) : std::nullopt;
}

UndefinedBits::Flags UndefinedBits::flags() const {
  Flags flags;
  std::copy(slots_.begin() + first_flag_slot, slots_.end(), flags.values.begin());
  return flags;
}

void UndefinedBits::restore(const Flags& flags) {
  for (std::size_t n = 0; n < flags.values.size(); ++n)
    set(first_flag_slot + n, flags.values.at(n));
}

void UndefinedBits::execute(const Frame& frame, std::size_t step, Operand operand) {
  const Step& at = frame.steps[step];
  const std::span<const Access> accesses = frame.accesses_of(at);
  now_ = {frame.number, step, at.pc};
  operand_ = operand;
  if (at.kind == StepKind::Instruction) {
    const isa::Instruction& instruction = decoded_.of(frame, at);
    if (moves_list(instruction)) return move_list(instruction, accesses);
    const DataAccesses data = data_accesses(instruction, accesses);
    // MOVEP scatters its bytes, and LINK and UNLK move frame pointers, which are always defined.
    const bool is_plain = instruction.mnemonic != "movep" && instruction.mnemonic != "link" &&
                          instruction.mnemonic != "unlk";
    if (instruction.flow == isa::Flow::Next && is_plain)
      return operate(instruction, data, frame.before(step));
    follow_flow(instruction, data);
  }
  for (const Access access : accesses) {
    if (access.kind() == AccessKind::Write && !access.is_chip()) define(access.range());
  }
}

void UndefinedBits::follow_flow(const isa::Instruction& instruction, const DataAccesses& data) {
  if (instruction.flow == isa::Flow::Branch) {
    report(Use::Branch, flags_read_by(instruction));
    constexpr std::uint32_t dbcc_counter = 0xffff;
    report(Use::Branch, masked(value_of(instruction.source, {}, data), dbcc_counter));
    return;
  }
  if (instruction.flow == isa::Flow::Jump || instruction.flow == isa::Flow::Call) {
    report(Use::Jump, address_of(instruction.destination, data));
    return;
  }
  for (RegisterSet left = instruction.registers_written | set_of_flags(instruction.flags_written);
       left != 0; left &= left - 1) {
    set(std::countr_zero(left), {});
  }
}

void UndefinedBits::move_list(const isa::Instruction& instruction,
                              std::span<const Access> accesses) {
  for (const ListItem& item : list_items(instruction, accesses)) {
    if (is_memory(instruction.destination)) {
      store(item.datum, slots_.at(item.number));
    } else {
      set(item.number, load(item.datum));
    }
  }
}

void UndefinedBits::operate(const isa::Instruction& instruction, const DataAccesses& data,
                            Registers before) {
  const isa::Operand& place = instruction.destination;
  if (instruction.mnemonic == "exg") {
    const Value other = slots_.at(place.base);
    set(place.base, slots_.at(instruction.source.base));
    return set(instruction.source.base, other);
  }
  const std::uint32_t all = mask_of_size(instruction.size);
  const Value source = instruction.action == isa::Action::LoadAddress
                           ? address_of(instruction.source, data)
                           : masked(value_of(instruction.source, data.reads[0], data), all);
  const Value target = value_of(place, data.reads.at(is_memory(instruction.source) ? 1 : 0), data);
  const Outcome outcome = outcome_of(instruction, source, masked(target, all),
                                     operand_values(instruction, data, before));
  set_flags(instruction, outcome, target);
  if (!outcome.is_stored) return;
  if (data.write) store(data.write, outcome.result);

  const bool fills = place.base >= m68000_register::A0 || instruction.mnemonic.starts_with("mul") ||
                     instruction.mnemonic.starts_with("div");
  const RegisterSet written = result_registers(instruction) & ~(1U << machine_.cpu.stack_pointer);
  for (RegisterSet left = written; left != 0; left &= left - 1) {
    const std::size_t number = std::countr_zero(left);
    set(number, joined(outcome.result, masked(slots_.at(number), fills ? 0 : ~all)));
  }
}

UndefinedBits::Outcome UndefinedBits::outcome_of(const isa::Instruction& instruction, Value source,
                                                 Value target, OperandValues values) const {
  using isa::Action;
  const std::uint32_t all = mask_of_size(instruction.size);
  const Value either = joined(source, target);
  const auto settled = [](Value result, std::uint32_t value, bool is_stored = true) {
    return Outcome{result, {}, (value & ~result.bits) != 0, is_stored};
  };
  const Value anded =
      masked(either, (values.source | source.bits) & (values.destination | target.bits));
  const std::uint32_t bit = 1U << (values.source % std::popcount(all));
  if (is_register(instruction.source) && instruction.source == instruction.destination &&
      (instruction.action == Action::Xor || instruction.action == Action::Subtract)) {
    return {};
  }
  switch (instruction.action) {
    case Action::None:
    case Action::SetFlags:
      return {.is_stored = false};
    case Action::Move:
    case Action::LoadAddress:
      return settled(source, values.source);
    case Action::Test:
      return settled(target, values.destination, false);
    case Action::TestBit:
      return {.result = masked(target, bit), .is_stored = false};
    case Action::ChangeBit:
      return {.result = masked(target, instruction.mnemonic == "bchg" ? all : ~bit),
              .zero_is_known = (target.bits & bit) == 0};
    case Action::TestMask:
    case Action::And:
      return settled(anded, values.source & values.destination, instruction.action == Action::And);
    case Action::Or:
      return settled(
          masked(either, (~values.source | source.bits) & (~values.destination | target.bits)),
          values.source | values.destination);
    case Action::Xor:
      return settled(either, values.source ^ values.destination);
    case Action::Compare: {
      // The order is settled if the operands differ above all that is undefined.
      const std::uint32_t differ = (values.source ^ values.destination) & ~either.bits;
      const bool is_ordered = std::bit_floor(differ) > either.bits;
      return {spread(either, is_ordered ? 0 : all), spread(either, is_ordered ? 0 : 1), differ != 0,
              false};
    }
    case Action::Add:
    case Action::Subtract: {
      // A carry goes only upwards.
      Value sum = joined(either, masked(flags_read_by(instruction), 1));
      sum.bits = (sum.bits | (0 - sum.bits)) & all;
      return {sum, sum};
    }
    case Action::ShiftLeft:
    case Action::ShiftRight:
    case Action::RotateLeft:
    case Action::RotateRight:
      if (source.bits == 0) return shifted(instruction, target, values.source % 64);
      break;
    case Action::Other:
      if (instruction.mnemonic == "swap") return {{std::rotl(target.bits, 16), target.origin}};
      if (instruction.mnemonic == "ext")
        return {spread(masked(target, mask_of_size(instruction.size / 2)), all)};
      if (instruction.condition != 0) return {spread(flags_read_by(instruction), all)};
      if (instruction.mnemonic == "sax") return {source};
      break;
  }
  return {spread(either, all), either};
}

UndefinedBits::Outcome UndefinedBits::shifted(const isa::Instruction& instruction, Value target,
                                              unsigned count) const {
  using isa::Action;
  const Action action = instruction.action;
  const std::uint32_t all = mask_of_size(instruction.size);
  const std::uint32_t top = std::bit_floor(all);
  const bool left = action == Action::ShiftLeft || action == Action::RotateLeft;
  const bool rotates = action == Action::RotateLeft || action == Action::RotateRight;
  const Value carried = flags_read_by(instruction);
  const UndefinedRead origin = joined(target, carried).origin;
  std::uint32_t bits = target.bits;
  bool carry = carried.bits != 0;
  for (; count > 0; --count) {
    const bool out = (bits & (left ? top : 1U)) != 0;
    const bool keeps_sign = instruction.mnemonic == "asr" && (bits & top) != 0;
    const bool in = rotates ? (instruction.flags_read != 0 ? carry : out) : keeps_sign;
    bits = left ? ((bits << 1U) & all) | (in ? 1U : 0U) : bits >> 1U | (in ? top : 0U);
    carry = out;
  }
  return {{bits, origin}, {carry ? 1U : 0U, origin}};
}

void UndefinedBits::set_flags(const isa::Instruction& instruction, const Outcome& outcome,
                              Value target) {
  const std::uint32_t top = std::bit_floor(mask_of_size(instruction.size));
  // BIT copies its operand's top two bits to N and V. What restores all flags defines them.
  const bool copies_top = instruction.action == isa::Action::TestMask;
  const bool restores =
      is_register(instruction.destination) && instruction.destination.base == machine_.cpu.status;
  const Value signs = copies_top ? target : outcome.result;
  const Flags flags{{outcome.carry, copies_top ? masked(signs, top >> 1U) : outcome.carry,
                     outcome.zero_is_known ? Value{} : outcome.result, masked(signs, top),
                     outcome.carry}};
  for (std::size_t n = 0; n < flags.values.size(); ++n) {
    if ((instruction.flags_written >> n & 1U) != 0)
      set(first_flag_slot + n, restores ? Value{} : flags.values.at(n));
  }
}

// What is read from an undefined address is undefined.
UndefinedValue UndefinedBits::value_of(const isa::Operand& operand, const Datum& read,
                                       const DataAccesses& data) const {
  if (is_register(operand)) return slots_.at(operand.base);
  if (!is_memory(operand) || !read) return {};
  return joined(spread(address_of(operand, data), ~0U), load(read));
}

UndefinedValue UndefinedBits::address_of(const isa::Operand& operand,
                                         const DataAccesses& data) const {
  constexpr std::uint32_t short_index = 0xffff;
  Value address = load(operand.through_pointer ? data.pointer : Datum{});
  if (operand.base != isa::Operand::no_register)
    address = joined(address, masked(slots_.at(operand.base), machine_.cpu.address_mask));
  if (operand.index != isa::Operand::no_register)
    address = joined(address, masked(slots_.at(operand.index), short_index));
  return address;
}

UndefinedValue UndefinedBits::flags_read_by(const isa::Instruction& instruction) const {
  Value read;
  for (unsigned left = instruction.flags_read; left != 0; left &= left - 1)
    read = joined(read, spread(slots_.at(first_flag_slot + std::countr_zero(left)), 1));
  return read;
}

UndefinedValue UndefinedBits::load(const Datum& datum) const {
  Value value;
  if (datum.chip || operand_ == Operand::Defined) return value;
  for (Address at = datum.address; at < datum.address + datum.size; ++at) {
    const Cell* cell = cells_.find(at);
    value.bits <<= 8U;
    if (cell == nullptr || cell->bits == 0) continue;
    value = joined(value, {cell->bits, origin_of(at).value_or(UndefinedRead{now_, at})});
  }
  return value;
}

void UndefinedBits::store(const Datum& datum, Value value) {
  if (datum.chip) {
    const ChipRange chip = machine_.facts_of(datum.address);
    if (chip.role == ChipRole::Strobe) return;
    // The Blitter's and the sound chips' registers list no working bits, and use all.
    const bool is_narrow = chip.working_bits != 0 && datum.size == machine_.chip_register_size;
    return report(Use::ChipWrite,
                  masked(value, is_narrow ? chip.working_bits : mask_of_size(datum.size)));
  }
  for (unsigned n = 0; n < datum.size; ++n) {
    const Address at = datum.address + n;
    const auto bits = static_cast<std::uint8_t>(value.bits >> (8 * (datum.size - 1 - n)));
    if (bits != 0) {
      cells_[at] = {bits, true};
      origins_[at] = value.origin;
    } else if (Cell* cell = cells_.find(at)) {
      *cell = {};
    }
  }
}

void UndefinedBits::set(std::size_t slot, Value value) {
  slots_.at(slot) = value;
  undefined_ = (undefined_ & ~(1U << slot)) | (value.bits != 0 ? 1U << slot : 0U);
}

void UndefinedBits::report(Use use, Value value) const {
  if (value.bits != 0) listener_(use, value.origin, now_.step());
}

}  // namespace latchtrace
