#include "diff/match/explainer.hpp"

#include "diff/match/pointers.hpp"

namespace latchtrace::match {

namespace {

using isa::Action;
using isa::Instruction;
constexpr std::uint8_t no_register = isa::Operand::no_register;

bool reads_destination(const Instruction& instruction) {
  if (is_register(instruction.destination)) {
    return (instruction.registers_read >> instruction.destination.base & 1U) != 0 &&
           plain_action(instruction) != Action::Move;
  }
  return is_memory(instruction.destination) && plain_action(instruction) != Action::Move;
}

const Datum& read_of(const Executions& pair, Side side, WhichOperand which) {
  const bool second =
      which == &Instruction::destination && is_memory(pair.instructions[side]->source);
  return pair.data[side].reads[second ? 1 : 0];
}

// In `addq.l #1,count` the address in that place belongs to the other operand.
bool has_relocated_immediate(const RunState& run, const Site& site) {
  const Address operand = site.pc + run.machine.cpu.opcode_size;
  return run.relocations.cover(operand) &&
         run.memory.number(operand, run.machine.cpu.pointer_size) == site.instruction.source.value;
}

}  // namespace

Taint Explainer::results(Link& link, const Executions& pair, Taint first_read) {
  const Context& context = pair.context;
  const Instruction& a = *pair.instructions.a;
  if (context.at.a.site().ignored || context.at.b.site().ignored) return Taint::Ignored;
  const auto explain = [&](WhichOperand which) {
    const bool explained = first_read != Taint::None && is_memory(a.*which) &&
                           &read_of(pair, Side::A, which) == pair.data.a.reads.data();
    return explained ? first_read : operand(link, pair, which);
  };
  Taint taint = explain(&Instruction::source);
  if (reads_destination(a) || reads_destination(*pair.instructions.b)) {
    taint = taints_.join(taint, explain(&Instruction::destination));
  }
  const CpuLayout& cpu = context.at.a.run().machine.cpu;
  const std::uint32_t status =
      context.at.a.before()[cpu.status] ^ context.at.b.before()[cpu.status];
  const std::uint8_t flags = isa::flags_of(cpu.id, status) & a.flags_read;
  if ((flags & (isa::Carry | isa::Extend)) != 0) taint = taints_.join(taint, context.labels.carry);
  if ((flags & ~(isa::Carry | isa::Extend)) != 0)
    taint = taints_.join(taint, context.labels.other_flags);
  if ((status & cpu.decimal_bit) != 0 && (a.flags_read & isa::Carry) != 0) {
    taint = taints_.join(taint, context.labels.mode);
  }
  if (taint == Taint::None && a.action == Action::Other) {
    for (std::uint8_t number = 0; number < cpu.status; ++number) {
      if ((a.registers_read >> number & 1U) == 0) continue;
      taint = taints_.join(taint, registers(context, {number, number}, ~0U));
    }
  }
  if (taint != Taint::None && link.same_operation) return taint;
  return taints_.join(
      taint, alignment_.suspect(link.taint, {Suspect::Kind::Operation, context.moments()}));
}

Taint Explainer::registers(const Context& context, Both<std::uint8_t> numbers, std::uint32_t mask) {
  const CpuLayout& cpu = context.at.a.run().machine.cpu;
  if (numbers.a == no_register || numbers.b == no_register) {
    if (numbers.a != no_register) return context.labels.registers.a[numbers.a];
    return numbers.b != no_register ? context.labels.registers.b[numbers.b] : Taint::None;
  }
  if (((context.at.a.before()[numbers.a] ^ context.at.b.before()[numbers.b]) & mask) == 0)
    return Taint::None;
  if (numbers.a == cpu.status) {
    return taints_.join(Taint::Moved,
                        taints_.join(context.labels.carry, context.labels.other_flags));
  }
  if (numbers.a == cpu.stack_pointer || numbers.a > cpu.status) return Taint::Moved;
  return taints_.join(context.labels.registers.a[numbers.a], context.labels.registers.b[numbers.b]);
}

Taint Explainer::operand(Link& link, const Executions& pair, WhichOperand which) {
  const Context& context = pair.context;
  const Instruction& a = *pair.instructions.a;
  const Instruction& b = *pair.instructions.b;
  if (which == &Instruction::source &&
      (a.action == Action::LoadAddress || b.action == Action::LoadAddress)) {
    const Taint from_registers = address(pair, which);
    if (from_registers != Taint::None && a.source.value == b.source.value) return from_registers;
    return taints_.join(from_registers, constant(link, pair));
  }

  const Both<Datum> read{read_of(pair, Side::A, which), read_of(pair, Side::B, which)};
  const auto value = [&](Side side) {
    const OperandValues values =
        operand_values(*pair.instructions[side], pair.data[side], context.at[side].before());
    return which == &Instruction::source ? values.source : values.destination;
  };
  Taint taint = Taint::None;
  if ((a.*which).kind != (b.*which).kind || read.a.size != read.b.size) {
    if (value(Side::A) == value(Side::B)) return Taint::None;
    taint = taints_.join(lone_operand(Side::A, context, a.*which, read.a),
                         lone_operand(Side::B, context, b.*which, read.b));
  } else if (is_register(a.*which)) {
    const bool whole = link.result_mask == ~0U && which == &Instruction::destination;
    if (!whole && value(Side::A) == value(Side::B)) return Taint::None;
    taint = registers(context, {(a.*which).base, (b.*which).base}, ~0U);
    if (whole) return taint;
  } else if (is_memory(a.*which)) {
    if (read.a.value == read.b.value) return Taint::None;
    taint = reads(link, context, read, address(pair, which));
  } else {
    return value(Side::A) == value(Side::B) ? Taint::None : constant(link, pair);
  }
  // A difference that nothing accounts for is no sign that this instruction was edited.
  if (taint != Taint::None || (a.*which).kind == (b.*which).kind)
    return taint != Taint::None ? taint : Taint::Moved;
  return alignment_.suspect(link.taint, {Suspect::Kind::Operation, context.moments()});
}

// What the program itself stored in the instructions' operands.
Taint Explainer::patched_operand(const Executions& pair) {
  Taint taint = Taint::None;
  for (const Side side : both_sides) {
    const Site& site = pair.context.at[side].site();
    const RunState& run = alignment_.runs[side];
    for (Address at = site.pc + run.machine.cpu.opcode_size; at < site.next_pc(); ++at) {
      const MemoryCell* cell = run.memory.cells().find(at);
      if (cell != nullptr && !run.was_loaded(*cell)) taint = taints_.join(taint, cell->taint);
    }
  }
  return taint;
}

Taint Explainer::constant(Link& link, const Executions& pair) {
  if (const Taint patched = patched_operand(pair); patched != Taint::None) return patched;
  if (link.constant != Taint::None) return link.constant;
  Both<Address> targets{};
  bool are_addresses = true;
  for (const Side side : both_sides) {
    const Instruction& instruction = *pair.instructions[side];
    targets[side] = instruction.source.value;
    are_addresses = are_addresses && (instruction.action == Action::LoadAddress
                                          ? is_absolute(instruction.source)
                                          : has_relocated_immediate(alignment_.runs[side],
                                                                    pair.context.at[side].site()));
  }
  Suspect suspect{.kind = Suspect::Kind::Operand,
                  .at = pair.context.moments(),
                  .change = targets.b - targets.a};
  if (are_addresses)
    ++(is_another_thing(alignment_, targets) ? suspect.votes_against : suspect.votes_for);
  return alignment_.suspect(link.constant, suspect);
}

Taint Explainer::address(const Executions& pair, WhichOperand which) {
  constexpr std::uint32_t index_mask = 0xffff;
  const isa::Operand& a = pair.instructions.a->*which;
  const isa::Operand& b = pair.instructions.b->*which;
  Taint taint = taints_.join(registers(pair.context, {a.base, b.base}, ~0U),
                             registers(pair.context, {a.index, b.index}, index_mask));
  const Both<Datum> pointer{pair.data.a.pointer, pair.data.b.pointer};
  if (a.through_pointer && pointer.a && pointer.b && pointer.a.value != pointer.b.value) {
    taint = taints_.join(taint,
                         reads(*pair.context.at.a.site().link, pair.context, pointer, Taint::None));
  }
  return a.value != b.value ? taints_.join(taint, patched_operand(pair)) : taint;
}

Taint Explainer::reads(Link& link, const Context& context, const Both<Datum>& read, Taint place) {
  if (read.a.chip || read.b.chip)
    return read.a.address == read.b.address ? chip_reads(context, read) : place;
  // Colour RAM counts as memory, but its upper bits are whatever was last on the bus.
  const Machine& machine = alignment_.runs.a.machine;
  if (machine.chip_addresses.contains(read.a.address) && read.a.value != read.b.value) {
    const ChipRange facts = machine.facts_of(read.a.address);
    if (facts.role == ChipRole::ReadsBack && facts.registers.contains(read.a.address) &&
        ((read.a.value ^ read.b.value) & facts.working_bits) == 0)
      return Taint::Timing;
  }
  Taint taint = Taint::None;
  for (unsigned index = 0; index < read.a.size; ++index) {
    const Both<std::uint8_t> value{read.a.byte(index), read.b.byte(index)};
    if (value.a == value.b) continue;
    taint = taints_.join(
        taint, byte(link, context, {read.a.address + index, read.b.address + index}, value, place));
  }
  return taint;
}

Taint Explainer::chip_reads(const Context& context, const Both<Datum>& read) {
  const RunState& run = alignment_.runs.a;
  const ChipRange facts = run.machine.facts_of(read.a.address);
  const bool lent = !alignment_.runs.b.trace.header().loans.empty();
  if (facts.role == ChipRole::Input && !lent &&
      run.trace.header().input != alignment_.runs.b.trace.header().input) {
    return alignment_.suspect(input_, {Suspect::Kind::Input, context.moments()});
  }
  // A port reads by what was written to it and its neighbour, and a timer by how it was set up.
  if (facts.signal == Signal::Timer)
    return taints_.join(Taint::Timing, stores_.taint_of_registers(ChipUse::Timer));
  if (facts.role == ChipRole::Input)
    return taints_.join(Taint::Timing, stores_.taint_of_registers(ChipUse::Port));
  if (facts.role != ChipRole::ReadsBack) return Taint::Timing;
  const Address address = run.cell_address(read.a);
  const Taint stored = taints_.join(lone_bytes(Side::A, address, read.a.size),
                                    lone_bytes(Side::B, address, read.a.size));
  return stored != Taint::None ? stored : Taint::Timing;
}

Taint Explainer::byte(Link& link, const Context& context, Both<Address> address,
                      Both<std::uint8_t> value, Taint place) {
  const Both<RunState>& runs = alignment_.runs;
  const Answer same_variable = alignment_.data.correspond(address);
  // An index or a pointer that is known to be wrong explains whatever it finds.
  if (has(place, Taint::Timing) || has(place, Taint::Ignored) || taints_.is_doubted(place) ||
      (same_variable == Answer::No && taints_.has_cause(place))) {
    return place;
  }
  const Both<MemoryCell> cells{runs.a.memory.peek(address.a), runs.b.memory.peek(address.b)};
  const bool loaded = runs.a.was_loaded(cells.a) && runs.b.was_loaded(cells.b);
  const Taint stored = loaded ? Taint::None : taints_.join(cells.a.taint, cells.b.taint);
  const bool later = cells.a.when > context.at.a.moment() || cells.b.when > context.at.b.moment();
  if (cells.a.value != value.a || cells.b.value != value.b || (context.is_handler && later)) {
    // The walk has yet to pass the store that this read saw, has passed a later one, or never will.
    if (context.at.a.is_on_stack(address.a) || context.at.a.site().in_rom)
      return taints_.join(Taint::Moved, stored);
    if (const Taint blitted = taint_of_area({address.a, address.a}); blitted != Taint::None)
      return blitted;
    const bool racing = later || !runs.a.handler_entries.empty() || !runs.b.handler_entries.empty();
    return racing ? taints_.join(Taint::Timing, stored) : data(context, address, value, place);
  }
  if (loaded)
    return same_variable == Answer::No && place == Taint::None
               ? misplaced(link, context, address)
               : data(context, address, value, place);

  if (same_variable != Answer::No) stores_.note_read(address, context.moments());
  const bool one_store =
      cells.a.when_other == cells.b.when && cells.a.store == MemoryCell::Store::Paired;
  if (stored != Taint::None && (one_store || same_variable != Answer::No)) return stored;
  // The main program and a handler have both stored here, in another order.
  if (same_variable == Answer::Yes) return Taint::Timing;
  return taints_.join(stored, has_suspects(place) ? place : misplaced(link, context, address));
}

// Either this read or the store before it names the wrong variable.
Taint Explainer::misplaced(Link& link, const Context& context, Both<Address> address) {
  for (const Side side : both_sides) {
    MemoryCell& cell = alignment_.runs[side].memory[address[side]];
    Both<Address> stored = address;
    stored[other(side)] =
        alignment_.data.partner(side, address[side]).value_or(address[other(side)]);
    if (cell.store != MemoryCell::Store::Paired ||
        alignment_.data.support(stored) >= alignment_.data.support(address))
      continue;
    Candidate store{.kind = Finding::Kind::Write, .detail = different_places};
    store.at[side] = cell.when;
    store.at[other(side)] = cell.when_other;
    store.order = store.at.a;
    store.data = {{stored.a, cell.value, 1}, {stored.b, cell.value, 1}};
    Site* site = alignment_.runs.a.code.find_executed(store.at.a.pc());
    if (site == nullptr) continue;
    cell.taint = store.taint = alignment_.suspect(site->taint, {Suspect::Kind::Place, store.at});
    alignment_.candidates.add(store);
    return store.taint;
  }
  if (context.at.a.is_on_stack(address.a)) return Taint::Moved;
  return alignment_.suspect(link.place, {Suspect::Kind::Place, context.moments()});
}

Taint Explainer::data(const Context& context, Both<Address> address, Both<std::uint8_t> value,
                      Taint place) {
  constexpr Address neighbourhood = 32;  // bytes that differ within it are one edit
  const Both<RunState>& runs = alignment_.runs;
  if (runs.a.code.is_ignored({address.a, address.a}) ||
      runs.b.code.is_ignored({address.b, address.b}))
    return Taint::Ignored;
  if (context.at.a.site().in_rom && !runs.a.is_programs(address.a))
    return taints_.join(place, Taint::Moved);
  const bool relocated = runs.a.relocations.cover(address.a) && runs.b.relocations.cover(address.b);
  Taint& slot = alignment_.data.taint_of(address.a);
  const Symbol* symbol = runs.a.trace.header().symbols.symbol_at(address.a);
  for (Address near = address.a - neighbourhood;
       slot == Taint::None && near != address.a + neighbourhood; ++near) {
    const Taint known = alignment_.data.taint_of(near & runs.a.machine.cpu.address_mask);
    if (!has_suspects(known) || runs.a.trace.header().symbols.symbol_at(near) != symbol) continue;
    Suspect& edit = taints_[taints_.suspects_in(known).front()];
    if (edit.address.b - edit.address.a != address.b - address.a ||
        runs.a.relocations.cover(edit.address.a) != relocated)
      continue;
    const Address end = std::max(edit.address.a + edit.size, address.a + 1);
    if (address.a < edit.address.a) edit.address = address;
    edit.size = end - edit.address.a;
    slot = known;
  }
  // What the system left in memory outside the program, it left there for where the program lies.
  const bool points =
      relocated || (!runs.a.is_programs(address.a) && !runs.b.is_programs(address.b));
  const Taint edit =
      alignment_.suspect(slot, {.kind = Suspect::Kind::Data,
                                .at = context.moments(),
                                .address = address,
                                .size = 1,
                                .change = static_cast<std::uint32_t>(value.b - value.a),
                                .chosen_by = static_cast<std::uint32_t>(place),
                                .votes_for = static_cast<std::uint8_t>(points ? 1 : 0)});
  return taints_.has_cause(place) ? taints_.join(place, edit) : edit;
}

Taint Explainer::lone_bytes(Side side, Address first, unsigned size) {
  const RunState& run = alignment_.runs[side];
  Taint taint = Taint::None;
  for (Address address = first; address < first + size; ++address) {
    MemoryCell* cell = run.memory.cells().find(address);
    if (cell == nullptr || cell->taint == Taint::None || run.was_loaded(*cell)) continue;
    const std::optional<Address> partner = alignment_.data.partner(side, address);
    if (partner && cell->store != MemoryCell::Store::Stack &&
        alignment_.runs[other(side)].memory.peek(*partner).value == cell->value)
      continue;
    cell->was_read = cell->was_read || cell->store == MemoryCell::Store::Paired;
    taint = taints_.join(taint, cell->taint);
  }
  return taint;
}

Taint Explainer::lone_operand(Side side, const Context& context, const isa::Operand& operand,
                              const Datum& read) {
  const RunState& run = alignment_.runs[side];
  const auto label = [&](std::uint8_t number) {
    if (number == run.machine.cpu.status)
      return taints_.join(context.labels.carry, context.labels.other_flags);
    return number == no_register ? Taint::None : context.labels.registers[side][number];
  };
  if (is_register(operand)) return label(operand.base);
  if (!is_memory(operand)) return Taint::None;
  const Taint place = taints_.join(label(operand.base), label(operand.index));
  if (!read) return place;
  if (read.chip && run.role_of(read) != ChipRole::ReadsBack) {
    const Signal signal = run.machine.signal_at(read.address);
    return signal == Signal::Input || signal == Signal::Latch ? Taint::None : Taint::Timing;
  }
  const Taint stored = lone_bytes(side, run.cell_address(read), read.size);
  const bool chooses = has(place, Taint::Timing) || has(place, Taint::Ignored) ||
                       taints_.has_cause(label(operand.index));
  return chooses && operand.base != run.machine.cpu.stack_pointer ? taints_.join(place, stored)
                                                                  : stored;
}

void Explainer::taint_area(AddressRange in_a, Taint taint) {
  constexpr std::size_t most_areas = 64;
  std::erase_if(areas_, [&](const auto& area) { return area.first == in_a; });
  if (taint == Taint::None) return;
  if (areas_.size() == most_areas) areas_.pop_front();
  areas_.emplace_back(in_a, taint);
}

Taint Explainer::taint_of_area(AddressRange in_a) {
  Taint taint = Taint::None;
  for (const auto& [area, carried] : areas_) {
    if (area.overlaps(in_a)) taint = taints_.join(taint, carried);
  }
  return taint;
}

}  // namespace latchtrace::match
