#include "diff/programs/moves.hpp"

#include <algorithm>

namespace latchtrace::programs {

namespace {

using OperandKind = isa::Operand::Kind;
constexpr isa::Operand isa::Instruction::*both_operands[] = {&isa::Instruction::source,
                                                             &isa::Instruction::destination};

Both<Address> joined(Both<std::uint32_t> low, Both<std::uint32_t> high) {
  return {low.a | high.a << 8U, low.b | high.b << 8U};
}

bool is_hardware(const Machine& machine, Address address) {
  return machine.chip_addresses.contains(address) || machine.signal_at(address) != Signal::None ||
         machine.is_rom_address(address);
}

}  // namespace

Moves::Moves(const Image& a, const Image& b, const Pairing& pairing,
             std::span<const Overlay> overlays)
    : a_(a), b_(b), pairing_(pairing), overlays_(overlays) {
  for (const Overlay& overlay : overlays) distances_.insert(overlay.first.b - overlay.first.a);
  for (const Both<Address> name : pairing.names) distances_.insert(name.b - name.a);
  distances_.erase(0);
  find_moved_variables();
}

// One without a name has moved if all its uses went to one new place, and others went as far. A
// single edited operand is neither.
void Moves::find_moved_variables() {
  constexpr std::size_t fewest_alike = 3;
  std::map<Variable, std::set<std::uint32_t>> uses;
  for (std::size_t unit = 0; unit < a_.units().size(); ++unit) {
    const std::uint32_t partner = pairing_.partner.a[unit];
    if (partner == Pairing::none || !a_.units()[unit].is_code()) continue;
    const isa::Instruction in_a = a_.instruction(a_.units()[unit].address);
    const isa::Instruction in_b = b_.instruction(b_.units()[partner].address);
    for (const auto operand : both_operands) {
      const isa::Operand& used = in_a.*operand;
      if (used.kind != OperandKind::Memory || used.base == a_.cpu().stack_pointer) continue;
      if (is_absolute(used) &&
          (a_.unit_at(used.value) || is_hardware(*a_.header().machine, used.value)))
        continue;
      uses[{!is_absolute(used), used.value}].insert((in_b.*operand).value);
    }
  }
  std::map<Address, std::size_t> counts;
  for (const auto& [variable, places] : uses) {
    for (const std::uint32_t place : places) ++counts[place - variable.value];
  }
  for (const auto& [variable, places] : uses) {
    // Two structures may have a field at one distance, and only one of them change.
    for (const std::uint32_t place : places) {
      const Address distance = place - variable.value;
      const bool alone = places.size() == 1;
      const bool with_image = alone && !variable.is_field && distances_.contains(distance);
      if (distance != 0 &&
          (with_image || ((alone || variable.is_field) && counts[distance] >= fewest_alike)))
        moved_variables_[variable] = place;
    }
  }
}

bool Moves::same_name(Both<Address> place) const {
  constexpr Address longest_index = 256;
  const std::vector<Both<Address>>& names = pairing_.names;
  const auto after = std::ranges::upper_bound(names, place.a, {}, &Both<Address>::a);
  if (after == names.begin()) return false;
  const Address nearest = std::prev(after)->a;
  if (place.a - nearest >= longest_index && !a_.holds(place.a)) return false;
  return std::any_of(std::ranges::lower_bound(names, nearest, {}, &Both<Address>::a), after,
                     [&](Both<Address> name) { return name.b - name.a == place.b - place.a; });
}

// A pointer may name the end of what lies before it, or a byte or two before a table.
bool Moves::same_place(Both<Address> place) const {
  constexpr Address slack = 2;
  const auto variable = moved_variables_.find({false, place.a});
  if (variable != moved_variables_.end() && variable->second == place.b) return true;
  const Address distance = place.b - place.a;
  if (distance != 0 && !distances_.contains(distance)) return false;
  if (same_name(place)) return true;
  if (!a_.holds(place.a) && !a_.holds(place.a - slack) && !a_.holds(place.a + slack))
    return distance == 0;
  // Within what was edited, either neighbour may tell where it went.
  const auto first_of = [](const Overlay& overlay) { return overlay.first.a; };
  auto first =
      std::ranges::upper_bound(overlays_, place.a - std::min(place.a, slack), {}, first_of);
  auto end = std::ranges::upper_bound(overlays_, place.a + slack, {}, first_of);
  const bool is_covered =
      end != overlays_.begin() && place.a < std::prev(end)->first.a + std::prev(end)->size;
  if (first != overlays_.begin()) --first;
  if (!is_covered && end != overlays_.end()) ++end;
  return std::any_of(first, end, [&](const Overlay& overlay) {
    return overlay.first.b - overlay.first.a == distance;
  });
}

bool Moves::is_moved_pointer(Both<Address> pointer) const {
  return pointer.a != pointer.b && same_place(pointer);
}

Both<std::uint32_t> Moves::numbers(Both<Address> at, int offset, std::size_t size) const {
  return {a_.number(at.a + offset, size), b_.number(at.b + offset, size)};
}

// `lda #<text` has an `lda #>text` near it, unless the text begins a page.
bool Moves::is_part_of_pointer(Both<std::size_t> unit, Both<std::uint32_t> value) const {
  constexpr int nearby = 4;
  for (int step = -nearby; step <= nearby; ++step) {
    const Both<std::size_t> other{unit.a + step, unit.b + step};
    if (step == 0 || other.a >= a_.units().size() || other.b >= b_.units().size()) continue;
    const isa::Instruction in_a = a_.instruction(a_.units()[other.a].address);
    const isa::Instruction in_b = b_.instruction(b_.units()[other.b].address);
    if (in_a.source.kind != OperandKind::Immediate || in_b.source.kind != OperandKind::Immediate ||
        in_a.length == 1) {
      continue;
    }
    const Both<std::uint32_t> half{in_a.source.value, in_b.source.value};
    for (const Both<Address> pointer : {joined(value, half), joined(half, value)}) {
      if (pointer.a > 0xff && is_moved_pointer(pointer)) return true;
    }
  }
  const Both<Address> page = joined({}, value);
  return (a_.holds(page.a) && is_moved_pointer(page)) || is_block_number(value);
}

// Such as a sprite's number, in whichever bank.
bool Moves::is_block_number(Both<std::uint32_t> value) const {
  const Machine& machine = *a_.header().machine;
  for (const BlockPointer& pointer : machine.block_pointers) {
    if (pointer.size == 0 || ((value.a ^ value.b) & ~std::uint32_t{pointer.bits}) != 0) continue;
    for (Address bank = 0; bank < machine.cpu.address_mask; bank += machine.video_bank_size) {
      const Both<Address> block{bank + ((value.a & pointer.bits) << pointer.shift),
                                bank + ((value.b & pointer.bits) << pointer.shift)};
      if (a_.holds(block.a) && is_moved_pointer(block)) return true;
    }
  }
  return false;
}

bool Moves::explain_operand(Both<std::size_t> unit, const isa::Operand& operand,
                            Both<std::uint32_t> value, unsigned size) const {
  if (is_absolute(operand)) return same_place(value);
  if (operand.kind == OperandKind::Memory) {
    const auto field = moved_variables_.find({true, value.a});
    return field != moved_variables_.end() && field->second == value.b;
  }
  if (operand.kind != OperandKind::Immediate) return false;
  if (a_.cpu().register_size < a_.cpu().pointer_size) return is_part_of_pointer(unit, value);
  return size == a_.cpu().pointer_size && (a_.holds(value.a) || a_.holds(value.a - 1)) &&
         same_place(value);
}

bool Moves::explain_instruction(std::size_t unit_a, std::size_t unit_b) const {
  const Both<Address> pc{a_.units()[unit_a].address, b_.units()[unit_b].address};
  const isa::Instruction in_a = a_.instruction(pc.a);
  const isa::Instruction in_b = b_.instruction(pc.b);
  bool has_cause = in_a.length != in_b.length;
  for (const auto operand : both_operands) {
    const isa::Operand& used = in_a.*operand;
    const Both<std::uint32_t> value{used.value, (in_b.*operand).value};
    if (value.a == value.b) {
      // Relative to the program counter, one address has other bytes in another place.
      has_cause |= is_absolute(used) && pc.a != pc.b && same_place(value);
      continue;
    }
    has_cause = true;
    if (!explain_operand({unit_a, unit_b}, used, value, in_a.size)) return false;
  }
  return has_cause;
}

// Low bytes in one table and high bytes in another. One entry could be so by chance, so its
// neighbour must point to the same place in both as well.
bool Moves::is_in_split_table(Both<Address> at) const {
  constexpr int longest_table = 64;
  for (int distance = -longest_table; distance <= longest_table; ++distance) {
    if (std::abs(distance) < 2) continue;
    for (const bool is_low : {true, false}) {
      const auto moved = [&](int entry) {
        const Both<std::uint32_t> here = numbers(at, entry, 1);
        const Both<std::uint32_t> there = numbers(at, entry + distance, 1);
        const Both<Address> pointer = is_low ? joined(here, there) : joined(there, here);
        return a_.holds(pointer.a) && is_moved_pointer(pointer);
      };
      if (moved(0) && (moved(1) || moved(-1))) return true;
    }
  }
  return false;
}

// Words that count from the table's label, or from the jump before it, as those of a C `switch` do.
bool Moves::is_in_offset_table(Both<Address> at) const {
  constexpr std::size_t longest_table = 256;
  const int to_word = -static_cast<int>(at.a % 2);
  const Both<std::uint32_t> offset = numbers(at, to_word, 2);
  const auto counts_from = [&](Address base) {
    return same_place({static_cast<Address>(base + sign_extended(offset.a, 16)),
                       static_cast<Address>(base + at.b - at.a + sign_extended(offset.b, 16))}) &&
           a_.holds(base + sign_extended(offset.a, 16));
  };
  const Symbol* label = a_.header().symbols.symbol_at(at.a);
  if (label != nullptr && at.a - label->address < 2 * longest_table && counts_from(label->address))
    return true;
  const std::size_t unit = a_.unit_at(at.a).value_or(0);
  for (std::size_t back = 1; back <= std::min(unit, longest_table); ++back) {
    const Unit& before = a_.units()[unit - back];
    if (before.flow == isa::Flow::Jump && counts_from(before.end())) return true;
    if (before.is_code()) break;
  }
  return false;
}

bool Moves::explain_byte(Both<Address> at) const {
  if (distances_.empty() && moved_variables_.empty()) return false;
  const CpuLayout& cpu = a_.cpu();
  for (int offset = 0; offset > -cpu.pointer_size; --offset) {
    if ((at.a + offset) % cpu.bus_size != 0) continue;
    const Both<Address> pointer = numbers(at, offset, cpu.pointer_size);
    // A small number is no pointer, though a variable of the zero page may have moved as far.
    if (pointer.a > 0xff && is_moved_pointer(pointer)) return true;
  }
  switch (cpu.id) {
    case Cpu::Mos6510:
      return is_block_number(numbers(at, 0, 1)) || is_in_split_table(at);
    case Cpu::M68000:
      return is_in_offset_table(at);
  }
  return false;
}

}  // namespace latchtrace::programs
