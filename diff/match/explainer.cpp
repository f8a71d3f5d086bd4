#include "diff/match/explainer.hpp"

#include "diff/match/pointers.hpp"

namespace latchtrace::match {

namespace {

using isa::Action;
using isa::Instruction;
using Store = MemoryCell::Store;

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
  return run.is_relocated(operand) &&
         run.memory.number(operand, run.machine.cpu.pointer_size) == site.instruction.source.value;
}

// Calls and interrupts push addresses that the shadow memory does not see.
bool is_on_stack(const Cursor& cursor, Address address) {
  constexpr Address reach = 64;
  const RunState& run = cursor.run();
  return address - (run.machine.cpu.stack_base + cursor.before()[run.machine.cpu.stack_pointer]) <
         reach;
}

}  // namespace

Taint Explainer::results(Link& link, const Executions& pair, Taint first_read) {
  const Context& context = pair.context;
  const Instruction& a = *pair.instructions.a;
  if (context.at.a.site().ignored || context.at.b.site().ignored) return Taint::Ignored;
  Taints& taints = alignment_.taints;
  const auto explain = [&](WhichOperand which) {
    const bool explained = first_read != Taint::None && is_memory(a.*which) &&
                           &read_of(pair, Side::A, which) == pair.data.a.reads.data();
    return explained ? first_read : operand(link, pair, which);
  };
  Taint taint = explain(&Instruction::source);
  if (reads_destination(a) || reads_destination(*pair.instructions.b)) {
    taint = taints.join(taint, explain(&Instruction::destination));
  }
  const CpuLayout& cpu = context.at.a.run().machine.cpu;
  const std::uint8_t flags =
      isa::flags_of(cpu.id, context.at.a.before()[cpu.status] ^ context.at.b.before()[cpu.status]) &
      a.flags_read;
  if ((flags & (isa::Carry | isa::Extend)) != 0) taint = taints.join(taint, context.labels.carry);
  if ((flags & ~(isa::Carry | isa::Extend)) != 0) {
    taint = taints.join(taint, context.labels.other_flags);
  }
  if (taint == Taint::None && a.action == Action::Other) {
    for (std::uint8_t number = 0; number < cpu.status; ++number) {
      if ((a.registers_read >> number & 1U) == 0) continue;
      taint = taints.join(taint, registers(context, {number, number}, ~0U));
    }
  }
  if (taint != Taint::None && link.same_operation) return taint;
  return taints.join(taint, alignment_.suspect(link.taint));
}

Taint Explainer::registers(const Context& context, Both<std::uint8_t> numbers, std::uint32_t mask) {
  const CpuLayout& cpu = context.at.a.run().machine.cpu;
  if (numbers.a == no_register || numbers.b == no_register) {
    if (numbers.a != no_register) return context.labels.registers.a[numbers.a];
    return numbers.b != no_register ? context.labels.registers.b[numbers.b] : Taint::None;
  }
  if (((context.at.a.before()[numbers.a] ^ context.at.b.before()[numbers.b]) & mask) == 0) {
    return Taint::None;
  }
  if (numbers.a == cpu.status) {
    const Taint flags = alignment_.taints.join(context.labels.carry, context.labels.other_flags);
    return flags == Taint::None ? Taint::Moved : flags;
  }
  if (numbers.a == cpu.stack_pointer || numbers.a > cpu.status) return Taint::Moved;
  return alignment_.taints.join(context.labels.registers.a[numbers.a],
                                context.labels.registers.b[numbers.b]);
}

Taint Explainer::operand(Link& link, const Executions& pair, WhichOperand which) {
  const Context& context = pair.context;
  const Instruction& a = *pair.instructions.a;
  const Instruction& b = *pair.instructions.b;
  if (which == &Instruction::source &&
      (a.action == Action::LoadAddress || b.action == Action::LoadAddress)) {
    const Taint from_registers = address(pair, which);
    const bool same_offset = a.source.value == b.source.value;
    if (from_registers != Taint::None && same_offset) return from_registers;
    return alignment_.taints.join(from_registers, constant(link, pair));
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
    taint = alignment_.taints.join(lone_operand(Side::A, context, a.*which, read.a),
                                   lone_operand(Side::B, context, b.*which, read.b));
  } else if (is_register(a.*which)) {
    const bool whole = link.result_mask == ~0U && which == &Instruction::destination;
    if (!whole && value(Side::A) == value(Side::B)) return Taint::None;
    taint = registers(context, {(a.*which).base, (b.*which).base}, ~0U);
    if (whole) return taint;
  } else if (is_memory(a.*which)) {
    if (read.a.value == read.b.value) return Taint::None;
    taint = reads(context, read, address(pair, which));
  } else {
    return value(Side::A) == value(Side::B) ? Taint::None : constant(link, pair);
  }
  return taint != Taint::None ? taint : alignment_.suspect(link.taint);
}

// What the program itself stored in the instructions' operands.
Taint Explainer::patched_operand(const Executions& pair) {
  Taint taint = Taint::None;
  for (const Side side : both_sides) {
    const Site& site = pair.context.at[side].site();
    const unsigned opcode = alignment_.runs[side].machine.cpu.opcode_size;
    if (site.instruction.length <= opcode) continue;
    taint = alignment_.taints.join(
        taint, lone_bytes(side, site.pc + opcode, site.instruction.length - opcode));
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
    const RunState& run = alignment_.runs[side];
    targets[side] = instruction.source.value;
    are_addresses =
        are_addresses && (instruction.action == Action::LoadAddress
                              ? is_absolute(instruction.source)
                              : has_relocated_immediate(run, pair.context.at[side].site()));
  }
  const bool moved = are_addresses && !is_another_thing(alignment_, targets);
  link.constant = moved ? Taint::Moved : alignment_.taints.add();
  if (are_addresses && !moved) alignment_.taints.vote(link.constant, false);
  return link.constant;
}

Taint Explainer::address(const Executions& pair, WhichOperand which) {
  constexpr std::uint32_t index_mask = 0xffff;
  const isa::Operand& a = pair.instructions.a->*which;
  const isa::Operand& b = pair.instructions.b->*which;
  Taints& taints = alignment_.taints;
  Taint taint = taints.join(registers(pair.context, {a.base, b.base}, ~0U),
                            registers(pair.context, {a.index, b.index}, index_mask));
  const Both<Datum> pointer{pair.data.a.pointer, pair.data.b.pointer};
  if (a.through_pointer && pointer.a && pointer.b && pointer.a.value != pointer.b.value) {
    taint = taints.join(taint, reads(pair.context, pointer, Taint::None));
  }
  return a.value != b.value ? taints.join(taint, patched_operand(pair)) : taint;
}

Taint Explainer::reads(const Context& context, const Both<Datum>& read, Taint place) {
  if (read.a.chip || read.b.chip) {
    if (read.a.address == read.b.address) return chip_reads(read);
    return place;
  }
  Taint taint = Taint::None;
  for (unsigned index = 0; index < read.a.size; ++index) {
    const Both<std::uint8_t> value{read.a.byte(index), read.b.byte(index)};
    if (value.a == value.b) continue;
    taint = alignment_.taints.join(
        taint, byte(context, {read.a.address + index, read.b.address + index}, value, place));
  }
  return taint;
}

Taint Explainer::chip_reads(const Both<Datum>& read) {
  const RunState& run = alignment_.runs.a;
  const ChipRole role = run.role_of(read.a);
  if (role == ChipRole::Input &&
      run.trace.header().input != alignment_.runs.b.trace.header().input) {
    alignment_.taints.confirm(alignment_.suspect(input_));
    return input_;
  }
  if (role != ChipRole::ReadsBack) return Taint::Timing;
  const Address address = run.cell_address(read.a);
  const Taint stored = alignment_.taints.join(lone_bytes(Side::A, address, read.a.size),
                                              lone_bytes(Side::B, address, read.a.size));
  return stored != Taint::None ? stored : Taint::Timing;
}

Taint Explainer::byte(const Context& context, Both<Address> address, Both<std::uint8_t> value,
                      Taint place) {
  const Both<RunState>& runs = alignment_.runs;
  const Both<MemoryCell> cells{runs.a.memory.peek(address.a), runs.b.memory.peek(address.b)};
  if (cells.a.value != value.a || cells.b.value != value.b ||
      (context.is_handler &&
       (cells.a.when > context.at.a.moment() || cells.b.when > context.at.b.moment()))) {
    // The walk has yet to pass the store that this read saw, or has passed a later one.
    if (is_on_stack(context.at.a, address.a)) return Taint::Moved;
    const bool racing = !runs.a.handler_entries.empty() || !runs.b.handler_entries.empty() ||
                        cells.a.when > context.at.a.moment() ||
                        cells.b.when > context.at.b.moment();
    const bool open_bus = runs.a.machine.role_of(address.a) == ChipRole::ReadsBack;
    return racing || open_bus || stores_.chips_are_tainted() ? Taint::Timing : data(address, place);
  }
  if ((!cells.a.when || runs.a.was_unpacking(cells.a.when)) &&
      (!cells.b.when || runs.b.was_unpacking(cells.b.when))) {
    return data(address, place);
  }
  if (cells.a.when_other == cells.b.when && cells.a.partner == address.b &&
      cells.a.taint != Taint::None) {
    return cells.a.taint;
  }
  return separate_stores(address, cells, place);
}

Taint Explainer::separate_stores(Both<Address> address, const Both<MemoryCell>& cells,
                                 Taint place) {
  Taints& taints = alignment_.taints;
  if (is_excuse(place) || taints.is_confirmed(place)) return place;
  Taint taint = Taint::None;
  for (const Side side : both_sides) {
    const MemoryCell& cell = cells[side];
    if (cell.store == Store::Lone || cell.store == Store::Accepted) {
      taint = taints.join(taint, cell.taint);
    }
  }
  if (!is_excuse(taint)) {
    for (const Side side : both_sides) stores_.note_read(side, address[side]);
  }
  if (taint != Taint::None) return taint;
  // The main program and a handler have both stored here, in another order.
  if (cells.a.store == Store::Paired && cells.b.store == Store::Paired &&
      cells.a.partner == address.b && cells.b.partner == address.a) {
    return Taint::Timing;
  }
  // Either a store or this read names the wrong variable.
  for (const Side side : both_sides) {
    const MemoryCell& cell = cells[side];
    if (cell.store != Store::Stray && cell.store != Store::Paired) continue;
    Both<Address> stored = address;
    stored[other(side)] = cell.partner;
    if (stored != address && alignment_.data.support(stored) < alignment_.data.support(address)) {
      return stores_.report_misplaced(side, address[side]);
    }
  }
  const Taint earlier = taints.join(cells.a.taint, cells.b.taint);
  const bool wrong_variable =
      place == Taint::None && alignment_.data.correspond(address) == Answer::No;
  return is_excuse(earlier) && !wrong_variable ? earlier : data(address, place);
}

Taint Explainer::data(Both<Address> address, Taint place) {
  const Both<RunState>& runs = alignment_.runs;
  if (is_excuse(place) || alignment_.taints.is_confirmed(place)) return place;
  if (runs.a.is_relocated(address.a) && runs.b.is_relocated(address.b)) return Taint::Moved;
  if (runs.a.code.is_ignored({address.a, address.a}) ||
      runs.b.code.is_ignored({address.b, address.b})) {
    return Taint::Ignored;
  }
  return alignment_.suspect(alignment_.data.taint_of(address.a), place);
}

Taint Explainer::lone_bytes(Side side, Address first, unsigned size) {
  const RunState& run = alignment_.runs[side];
  Taint taint = Taint::None;
  for (unsigned index = 0; index < size; ++index) {
    const MemoryCell* cell = run.memory.cells().find(first + index);
    if (cell == nullptr || cell->taint == Taint::None || run.was_unpacking(cell->when)) continue;
    taint = alignment_.taints.join(taint, cell->taint);
  }
  return taint;
}

Taint Explainer::lone_operand(Side side, const Context& context, const isa::Operand& operand,
                              const Datum& read) {
  const RunState& run = alignment_.runs[side];
  const auto label = [&](std::uint8_t number) {
    if (number == run.machine.cpu.status) {
      return alignment_.taints.join(context.labels.carry, context.labels.other_flags);
    }
    return number == no_register ? Taint::None : context.labels.registers[side][number];
  };
  if (is_register(operand)) return label(operand.base);
  if (!is_memory(operand)) return Taint::None;
  const Taint place = alignment_.taints.join(label(operand.base), label(operand.index));
  if (!read) return place;
  if (read.chip && run.role_of(read) != ChipRole::ReadsBack) {
    const Latch* latch = latch_read_by(run.machine, read);
    const bool timeless =
        run.role_of(read) == ChipRole::Input || (latch != nullptr && !latch->shares_register);
    return timeless ? Taint::None : Taint::Timing;
  }
  const Taint stored = lone_bytes(side, run.cell_address(read), read.size);
  return is_excuse(place) && operand.base != run.machine.cpu.stack_pointer ? place : stored;
}

}  // namespace latchtrace::match
