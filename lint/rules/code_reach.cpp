#include "lint/rules/code_reach.hpp"

#include "analysis/effects.hpp"

namespace latchtrace {

namespace {

// A table with an entry for each of a C64's keys, or for each of an Amiga's key codes.
constexpr Address reach_of_an_index = 64;
constexpr Address reach_of_a_pointer = 256;
// The C64's, in RAM and for the KERNAL; and the 68000's.
constexpr AddressRange vectors_6510[] = {{0x0314, 0x0319}, {0xfffa, 0xffff}};
constexpr AddressRange vectors_68000[] = {{0x64, 0x7f}};

bool is_direct(const isa::Operand& operand) {
  return is_absolute(operand) && !operand.through_pointer;
}

}  // namespace

std::optional<KeyframeMemory> memory_at_end(History& history) {
  const Trace& trace = history.trace();
  const std::uint64_t last = trace.summary().frames - 1;
  const std::size_t first_chunk = keyframe_before(trace, last);
  if (!trace.chunks()[first_chunk].has_keyframe) return std::nullopt;
  Keyframe keyframe = trace.keyframe(first_chunk);
  const auto store = [&](Address address, std::uint8_t value) {
    if (std::uint8_t* byte = byte_in(keyframe.memory, address)) *byte = value;
  };
  const auto replay_stores = [&](const Frame& frame) {
    for (const Access access : frame.accesses) {
      if (access.kind() != AccessKind::Write || access.is_chip()) continue;
      store(access.address(), access.value() >> 8U);
      store(access.range().last, access.value());
    }
  };
  for (std::size_t chunk = first_chunk; chunk < trace.chunks().size(); ++chunk)
    history.scan(chunk, last, replay_stores);
  return KeyframeMemory(std::move(keyframe));
}

isa::Instruction instruction_in(const KeyframeMemory& memory, Cpu cpu, Address pc) {
  return isa::decode(cpu, pc, memory.view(pc, sizeof(InstructionBytes)));
}

std::optional<AddressRange> named_store(const isa::Instruction& instruction) {
  const isa::Operand& place = instruction.destination;
  if (!stores(instruction) || !is_direct(place)) return std::nullopt;
  const Address size = place.index != isa::Operand::no_register
                           ? reach_of_an_index
                           : std::max<Address>(instruction.size, 1);
  return AddressRange{place.value, place.value + size - 1};
}

std::optional<Address> address_taken(const isa::Instruction& instruction) {
  const isa::Operand& source = instruction.source;
  const bool takes = instruction.action == isa::Action::LoadAddress
                         ? is_absolute(source)
                         : source.kind == isa::Operand::Kind::Immediate && instruction.size == 4;
  return takes ? std::optional(source.value) : std::nullopt;
}

bool follows_wait(const KeyframeMemory& memory, const CpuLayout& cpu, Address pc,
                  AddressRange bytes) {
  constexpr Address reach = 24;
  constexpr unsigned instructions_after_a_wait = 4;
  for (Address head = pc - std::min(pc, reach); head < pc; head += cpu.opcode_size) {
    const isa::Instruction read = instruction_in(memory, cpu.id, head);
    const isa::Operand& operand = is_memory(read.source) ? read.source : read.destination;
    if (!is_fixed(operand) || !bytes.contains(operand.value)) continue;
    const isa::Instruction branch = instruction_in(memory, cpu.id, head + read.length);
    if (branch.flow != isa::Flow::Branch || branch.destination.value != head) continue;
    Address at = head + read.length + branch.length;
    for (unsigned n = 0; n < instructions_after_a_wait && at != pc; ++n) {
      const isa::Instruction next = instruction_in(memory, cpu.id, at);
      const bool jumps = next.flow == isa::Flow::Jump && is_fixed(next.destination);
      if (!jumps && next.flow != isa::Flow::Next) break;
      at = jumps ? next.destination.value : at + next.length;
    }
    if (at == pc) return true;
  }
  return false;
}

void CodeReach::explore(Address entry) {
  const CpuLayout& cpu = context_.machine().cpu;
  for (std::vector<Address> pending{entry}; !pending.empty();) {
    const Address pc = pending.back() & cpu.address_mask;
    pending.pop_back();
    if (!seen_.insert(pc).second) continue;
    if (context_.is_firmware(pc)) {
      enters_firmware_ = true;
      has_new_way_into_firmware_ |= !ran_.contains(pc);
      continue;
    }
    if (memory_.view(pc, 1).empty()) continue;
    const isa::Instruction instruction = instruction_in(memory_, cpu.id, pc);
    const Address next = pc + instruction.length;
    note_stores(pc, instruction);
    using enum isa::Flow;
    const isa::Flow flow = instruction.flow;
    if (flow == Next || flow == Branch || flow == Call) pending.push_back(next);
    if (flow == Branch || flow == Jump || flow == Call) {
      const std::optional<Address> target = fixed_target(instruction);
      if (target) pending.push_back(*target);
      jumps_unseen_ |= !target;
      jump_targets_.insert(pc + cpu.opcode_size);
    }
    jumps_unseen_ |=
        pushes(instruction, cpu) && instruction_in(memory_, cpu.id, next).flow == Return;
  }
}

void CodeReach::note_stores(Address pc, const isa::Instruction& instruction) {
  if (const std::optional<Address> address = address_taken(instruction)) taken_.push_back(*address);
  const bool has_run = ran_.contains(pc);
  const isa::Operand& place = instruction.destination;
  if (const std::optional<AddressRange> bytes = named_store(instruction)) {
    if (!has_run || place.index == isa::Operand::no_register) stores_.push_back({pc, *bytes});
  } else if (stores(instruction) && !has_run &&
             place.base != context_.machine().cpu.stack_pointer) {
    stores_through_pointer_ = true;
    // With no offset, the register is a pointer of the moment and not the base of all variables.
    if (place.value != 0) offset_stores_.emplace_back(pc, place);
  }
}

std::optional<Address> CodeReach::writer_of(AddressRange bytes, const isa::Operand& operand) const {
  for (const Store& store : stores_) {
    if (store.bytes.overlaps(bytes) &&
        !follows_wait(memory_, context_.machine().cpu, store.pc, bytes))
      return store.pc;
  }
  for (const auto& [pc, place] : offset_stores_) {
    if (place == operand) return pc;
  }
  return std::nullopt;
}

bool CodeReach::may_point_to(Address address) const {
  return std::ranges::any_of(taken_,
                             [&](Address base) { return address - base < reach_of_a_pointer; });
}

bool CodeReach::is_open() const {
  const std::span<const AddressRange> vectors = context_.machine().cpu.id == Cpu::Mos6510
                                                    ? std::span<const AddressRange>(vectors_6510)
                                                    : vectors_68000;
  // Handlers that hand on to each other in every frame have all been seen.
  const auto redirects = [&](const Store& store) {
    const auto is_hit = [&](AddressRange vector) { return vector.overlaps(store.bytes); };
    return jump_targets_.contains(store.bytes.first) ||
           (!ran_.contains(store.pc) && std::ranges::any_of(vectors, is_hit));
  };
  return jumps_unseen_ || std::ranges::any_of(stores_, redirects);
}

}  // namespace latchtrace
