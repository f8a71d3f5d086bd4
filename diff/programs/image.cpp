#include "diff/programs/image.hpp"

#include <algorithm>
#include <unordered_set>

#include "analysis/frame_cache.hpp"
#include "analysis/runtime.hpp"

namespace latchtrace::programs {

namespace {

constexpr std::size_t longest_instruction = std::tuple_size_v<InstructionBytes>;

std::uint32_t mixed(std::uint32_t hash, std::uint32_t value) {
  return static_cast<std::uint32_t>(((std::uint64_t{hash} << 32U | value) * 0x9e3779b97f4a7c15U) >>
                                    32U);
}

std::vector<Address> all_executed(const Trace& trace) {
  std::vector<Address> all;
  for (std::size_t chunk = 0; chunk < trace.chunks().size(); ++chunk) {
    const std::vector<Address> more = trace.executed(chunk);
    std::vector<Address> both;
    std::ranges::set_union(all, more, std::back_inserter(both));
    all = std::move(both);
  }
  return all;
}

std::size_t last_keyframe(const Trace& trace) {
  return keyframe_before(trace, trace.summary().frames);
}

// Judged from a sample, as each question goes through a chunk's index.
bool wrote_its_own_code(const Trace& trace, std::span<const Address> executed) {
  constexpr std::size_t samples = 64;
  const std::size_t stride = executed.size() / samples + 1;
  std::vector<Address> loaded;
  for (std::size_t i = 0; i < executed.size(); i += stride) {
    if (!is_in_rom(trace, executed[i])) loaded.push_back(executed[i]);
  }
  const std::size_t in_ram = loaded.size();
  for (std::size_t chunk = 0; chunk < last_keyframe(trace); ++chunk) {
    std::erase_if(loaded, [&](Address pc) { return trace.writes_to(chunk, {pc, pc}); });
  }
  return 2 * loaded.size() < in_ram;
}

// What assemblers and linkers pad with: zeros, ones and NOPs.
bool is_filler(Cpu cpu, std::uint32_t opcode) {
  switch (cpu) {
    case Cpu::Mos6510:
      return opcode == 0 || opcode == 0xff || opcode == 0xea;
    case Cpu::M68000:
      return opcode == 0 || opcode == 0xffff || opcode == 0x4e71;
  }
  return false;
}

}  // namespace

Image::Image(const Trace& trace)
    : trace_(trace),
      executed_(all_executed(trace)),
      is_unpacked_(wrote_its_own_code(trace, executed_)),
      memory_(trace.keyframe(is_unpacked_ ? last_keyframe(trace) : 0)) {
  if (is_unpacked_) {
    std::erase_if(executed_, [&](Address pc) { return is_in_rom(trace, pc); });
    ranges_.push_back({0, cpu().address_mask});
  } else {
    for (const Segment& segment : header().symbols.segments()) {
      const auto size = static_cast<Address>(bytes(segment.address, segment.size).size());
      if (size != 0) ranges_.push_back({segment.address, segment.address + size - 1});
    }
    std::ranges::sort(ranges_, {}, &AddressRange::first);
  }
  find_code();
  if (!is_unpacked_) {
    for (const AddressRange range : ranges_) cut_into_units(range);
  } else if (!code_.empty()) {
    ranges_ = {{code_.front(), code_.back()}};
    for (const Address pc : code_) {
      if (units_.empty() || units_.back().end() <= pc)
        units_.push_back(unit_from(pc, pc + bytes(pc, longest_instruction).size(), true));
    }
  }
}

void Image::find_code() {
  std::unordered_set<Address> seen;
  std::vector<Address> waiting = executed_;
  while (!waiting.empty()) {
    const Address pc = waiting.back();
    waiting.pop_back();
    if (!holds(pc) || bytes(pc, 1).empty() || !seen.insert(pc).second) continue;
    const bool ran = std::ranges::binary_search(executed_, pc);
    const std::uint32_t opcode = number(pc, cpu().opcode_size);
    const isa::Instruction found = instruction(pc);
    // A branch that is always taken may have data after it.
    if (!ran && (found.flow >= isa::Flow::Trap || opcode == 0 || opcode == 0xff)) continue;
    code_.push_back(pc);
    if (falls_through(found.flow)) waiting.push_back(pc + found.length);
    const std::optional<Address> target = fixed_target(found);
    if (!target) continue;
    waiting.push_back(*target);
    if (found.flow == isa::Flow::Call) routines_.push_back(*target);
  }
  std::ranges::sort(code_);
  std::ranges::sort(routines_);
}

// A label or a known instruction begins a unit, whatever came before it. But a label may name an
// instruction's operand.
void Image::cut_into_units(AddressRange range) {
  const std::vector<Symbol>& symbols = header().symbols.symbols();
  auto symbol = std::ranges::lower_bound(symbols, range.first, {}, &Symbol::address);
  auto code = std::ranges::lower_bound(code_, range.first);
  Address at = units_.empty() ? range.first : std::max(range.first, units_.back().end());
  for (; at <= range.last; at = units_.back().end()) {
    bool is_code = false;
    for (; code != code_.end() && *code <= at; ++code) is_code = *code == at;
    while (symbol != symbols.end() && symbol->address <= at) ++symbol;
    Address limit = range.last + 1;
    if (code != code_.end()) limit = std::min(limit, *code);
    if (!is_code && symbol != symbols.end()) limit = std::min(limit, symbol->address);
    units_.push_back(unit_from(at, limit, is_code));
  }
}

Unit Image::unit_from(Address address, Address limit, bool is_code) const {
  const Address step = cpu().opcode_size;
  const std::uint32_t opcode = number(address, step);
  Unit unit{.address = address};
  if (!is_code && address % step != 0) {
    unit.size = 1;
    unit.shape = unit.key = number(address, 1);
    return unit;
  }
  if (!is_code && is_filler(cpu().id, opcode)) {
    Address end = address + step;
    while (end < limit && number(end, step) == opcode) end += step;
    unit.kind = Unit::Kind::Fill;
    unit.size = std::min(end, limit) - address;
    unit.shape = unit.key = mixed(opcode, unit.size);
    return unit;
  }

  const isa::Instruction found = instruction(address);
  unit.size = std::clamp<Address>(found.length, 1, limit - address);
  unit.flow = found.flow;
  if (is_code) {
    unit.kind = std::ranges::binary_search(executed_, address) ? Unit::Kind::Executed
                                                               : Unit::Kind::Reachable;
  }
  // An assembler makes a branch longer when its target moves away.
  unit.shape = found.flow == isa::Flow::Next ? found.size : 0;
  for (const char letter : found.mnemonic) unit.shape = mixed(unit.shape, letter);
  for (const isa::Operand& operand : {found.source, found.destination}) {
    unit.shape =
        mixed(unit.shape, static_cast<std::uint32_t>(operand.kind) << 24U | operand.base << 16U |
                              operand.index << 8U | (operand.base_step & 3U) << 1U |
                              (operand.through_pointer ? 1U : 0U));
    const bool is_wide = is_absolute(operand) || operand.value > 0xffU;
    const bool may_move = is_wide && !ranges_.empty() && operand.value >= ranges_.front().first &&
                          !header().machine->chip_addresses.contains(operand.value);
    unit.key =
        mixed(unit.key + 1,
              may_move && (is_absolute(operand) || holds(operand.value)) ? 0 : operand.value);
  }
  unit.key = mixed(unit.key, unit.shape);
  return unit;
}

std::optional<std::size_t> Image::unit_at(Address address) const {
  const auto found = std::ranges::upper_bound(units_, address, {}, &Unit::end);
  if (found == units_.end() || found->address > address) return std::nullopt;
  return found - units_.begin();
}

bool Image::holds(Address address) const {
  const auto found = std::ranges::lower_bound(ranges_, address, {}, &AddressRange::last);
  return found != ranges_.end() && found->contains(address);
}

std::uint32_t Image::number(Address address, std::size_t size) const {
  const ByteView held = bytes(address, size);
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < held.size(); ++i) {
    value |= std::uint32_t{held[i]} << 8 * (cpu().big_endian ? size - 1 - i : i);
  }
  return value;
}

isa::Instruction Image::instruction(Address address) const {
  return isa::decode(cpu().id, address, bytes(address, longest_instruction));
}

Address Image::routine_of(Address address) const {
  const auto after = std::ranges::upper_bound(routines_, address);
  return after == routines_.begin() ? 0 : *std::prev(after);
}

}  // namespace latchtrace::programs
