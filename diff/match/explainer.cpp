#include "diff/match/explainer.hpp"

#include "diff/match/pointers.hpp"

namespace latchtrace::align {

namespace {

using isa::Action;
using isa::Instruction;
using Store = Cell::Store;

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
bool has_relocated_immediate(const Run& run, const Site& site) {
  const Address operand = site.pc + run.traits.opcode_size;
  return run.is_relocated(operand) &&
         run.memory.number(operand, run.traits.pointer_size) == site.instruction.source.value;
}

// Calls and interrupts push addresses that the shadow memory does not see.
bool is_on_stack(const Cursor& cursor, Address address) {
  constexpr Address reach = 64;
  const Run& run = cursor.run();
  return address - (run.traits.stack_base + cursor.before()[run.machine.cpu.stack_pointer]) < reach;
}

}  // namespace

Origin Explainer::results(Link& link, const Executions& pair, Origin first_read) {
  const Context& context = pair.context;
  const Instruction& a = *pair.instructions.a;
  if (context.at.a.site().ignored || context.at.b.site().ignored) return Origin::Ignored;
  Origins& origins = study_.origins;
  const auto explain = [&](WhichOperand which) {
    const bool explained = first_read != Origin::None && is_memory(a.*which) &&
                           &read_of(pair, Side::A, which) == pair.data.a.reads.data();
    return explained ? first_read : operand(link, pair, which);
  };
  Origin origin = explain(&Instruction::source);
  if (reads_destination(a) || reads_destination(*pair.instructions.b)) {
    origin = origins.join(origin, explain(&Instruction::destination));
  }
  const CpuLayout& cpu = context.at.a.run().machine.cpu;
  const std::uint8_t flags =
      isa::flags_of(cpu.id, context.at.a.before()[cpu.status] ^ context.at.b.before()[cpu.status]) &
      a.flags_read;
  if ((flags & (isa::Carry | isa::Extend)) != 0)
    origin = origins.join(origin, context.labels.carry);
  if ((flags & ~(isa::Carry | isa::Extend)) != 0) {
    origin = origins.join(origin, context.labels.other_flags);
  }
  if (origin == Origin::None && a.action == Action::Other) {
    for (std::uint8_t number = 0; number < cpu.status; ++number) {
      if ((a.registers_read >> number & 1U) == 0) continue;
      origin = origins.join(origin, registers(context, {number, number}, ~0U));
    }
  }
  if (origin != Origin::None && link.same_operation) return origin;
  return origins.join(origin, study_.suspect(link.origin));
}

Origin Explainer::registers(const Context& context, Both<std::uint8_t> numbers,
                            std::uint32_t mask) {
  const CpuLayout& cpu = context.at.a.run().machine.cpu;
  if (numbers.a == no_register || numbers.b == no_register) {
    if (numbers.a != no_register) return context.labels.registers.a[numbers.a];
    return numbers.b != no_register ? context.labels.registers.b[numbers.b] : Origin::None;
  }
  if (((context.at.a.before()[numbers.a] ^ context.at.b.before()[numbers.b]) & mask) == 0) {
    return Origin::None;
  }
  if (numbers.a == cpu.status) {
    const Origin flags = study_.origins.join(context.labels.carry, context.labels.other_flags);
    return flags == Origin::None ? Origin::Moved : flags;
  }
  if (numbers.a == cpu.stack_pointer || numbers.a > cpu.status) return Origin::Moved;
  return study_.origins.join(context.labels.registers.a[numbers.a],
                             context.labels.registers.b[numbers.b]);
}

Origin Explainer::operand(Link& link, const Executions& pair, WhichOperand which) {
  const Context& context = pair.context;
  const Instruction& a = *pair.instructions.a;
  const Instruction& b = *pair.instructions.b;
  if (which == &Instruction::source &&
      (a.action == Action::LoadAddress || b.action == Action::LoadAddress)) {
    const Origin from_registers = address(pair, which);
    const bool same_offset = a.source.value == b.source.value;
    if (from_registers != Origin::None && same_offset) return from_registers;
    return study_.origins.join(from_registers, constant(link, pair));
  }
  const Both<Datum> read{read_of(pair, Side::A, which), read_of(pair, Side::B, which)};
  const auto value = [&](Side side) {
    const OperandValues values =
        operand_values(*pair.instructions[side], pair.data[side], context.at[side].before());
    return which == &Instruction::source ? values.source : values.destination;
  };
  Origin origin = Origin::None;
  if ((a.*which).kind != (b.*which).kind || read.a.size != read.b.size) {
    if (value(Side::A) == value(Side::B)) return Origin::None;
    origin = study_.origins.join(lone_operand(Side::A, context, a.*which, read.a),
                                 lone_operand(Side::B, context, b.*which, read.b));
  } else if (is_register(a.*which)) {
    const bool whole = link.result_mask == ~0U && which == &Instruction::destination;
    if (!whole && value(Side::A) == value(Side::B)) return Origin::None;
    origin = registers(context, {(a.*which).base, (b.*which).base}, ~0U);
    if (whole) return origin;
  } else if (is_memory(a.*which)) {
    if (read.a.value == read.b.value) return Origin::None;
    origin = reads(context, read, address(pair, which));
  } else {
    return value(Side::A) == value(Side::B) ? Origin::None : constant(link, pair);
  }
  return origin != Origin::None ? origin : study_.suspect(link.origin);
}

// What the program itself stored in the instructions' operands.
Origin Explainer::patched_operand(const Executions& pair) {
  Origin origin = Origin::None;
  for (const Side side : both_sides) {
    const Site& site = pair.context.at[side].site();
    const unsigned opcode = study_.runs[side].traits.opcode_size;
    if (site.instruction.length <= opcode) continue;
    origin = study_.origins.join(
        origin, lone_bytes(side, site.pc + opcode, site.instruction.length - opcode));
  }
  return origin;
}

Origin Explainer::constant(Link& link, const Executions& pair) {
  if (const Origin patched = patched_operand(pair); patched != Origin::None) return patched;
  if (link.constant != Origin::None) return link.constant;
  Both<Address> targets{};
  bool are_addresses = true;
  for (const Side side : both_sides) {
    const Instruction& instruction = *pair.instructions[side];
    const Run& run = study_.runs[side];
    targets[side] = instruction.source.value;
    are_addresses =
        are_addresses && (instruction.action == Action::LoadAddress
                              ? is_absolute(instruction.source)
                              : has_relocated_immediate(run, pair.context.at[side].site()));
  }
  const bool moved = are_addresses && !is_another_thing(study_, targets);
  link.constant = moved ? Origin::Moved : study_.origins.add();
  if (are_addresses && !moved) study_.origins.vote(link.constant, false);
  return link.constant;
}

Origin Explainer::address(const Executions& pair, WhichOperand which) {
  constexpr std::uint32_t index_mask = 0xffff;
  const isa::Operand& a = pair.instructions.a->*which;
  const isa::Operand& b = pair.instructions.b->*which;
  Origins& origins = study_.origins;
  Origin origin = origins.join(registers(pair.context, {a.base, b.base}, ~0U),
                               registers(pair.context, {a.index, b.index}, index_mask));
  const Both<Datum> pointer{pair.data.a.pointer, pair.data.b.pointer};
  if (a.through_pointer && pointer.a && pointer.b && pointer.a.value != pointer.b.value) {
    origin = origins.join(origin, reads(pair.context, pointer, Origin::None));
  }
  return a.value != b.value ? origins.join(origin, patched_operand(pair)) : origin;
}

Origin Explainer::reads(const Context& context, const Both<Datum>& read, Origin place) {
  if (read.a.chip || read.b.chip) {
    if (read.a.address == read.b.address) return chip_reads(read);
    return place;
  }
  Origin origin = Origin::None;
  for (unsigned index = 0; index < read.a.size; ++index) {
    const Both<std::uint8_t> value{read.a.byte(index), read.b.byte(index)};
    if (value.a == value.b) continue;
    origin = study_.origins.join(
        origin, byte(context, {read.a.address + index, read.b.address + index}, value, place));
  }
  return origin;
}

Origin Explainer::chip_reads(const Both<Datum>& read) {
  const Run& run = study_.runs.a;
  const ChipRole role = run.role_of(read.a);
  if (role == ChipRole::Input && run.trace.header().input != study_.runs.b.trace.header().input) {
    study_.origins.convict(study_.suspect(input_));
    return input_;
  }
  if (role != ChipRole::ReadsBack) return Origin::Timing;
  const Address address = run.cell_address(read.a);
  const Origin stored = study_.origins.join(lone_bytes(Side::A, address, read.a.size),
                                            lone_bytes(Side::B, address, read.a.size));
  return stored != Origin::None ? stored : Origin::Timing;
}

Origin Explainer::byte(const Context& context, Both<Address> address, Both<std::uint8_t> value,
                       Origin place) {
  const Both<Run>& runs = study_.runs;
  const Both<Cell> cells{runs.a.memory.peek(address.a), runs.b.memory.peek(address.b)};
  if (cells.a.value != value.a || cells.b.value != value.b ||
      (context.is_handler &&
       (cells.a.when > context.at.a.moment() || cells.b.when > context.at.b.moment()))) {
    // The walk has yet to pass the store that this read saw, or has passed a later one.
    if (is_on_stack(context.at.a, address.a)) return Origin::Moved;
    const bool racing = !runs.a.landings.empty() || !runs.b.landings.empty() ||
                        cells.a.when > context.at.a.moment() ||
                        cells.b.when > context.at.b.moment();
    const bool open_bus = runs.a.traits.role_of(address.a) == ChipRole::ReadsBack;
    return racing || open_bus || stores_.chips_are_tainted() ? Origin::Timing
                                                             : data(address, place);
  }
  if ((!cells.a.when || runs.a.was_unpacking(cells.a.when)) &&
      (!cells.b.when || runs.b.was_unpacking(cells.b.when))) {
    return data(address, place);
  }
  if (cells.a.when_other == cells.b.when && cells.a.partner == address.b &&
      cells.a.origin != Origin::None) {
    return cells.a.origin;
  }
  return separate_stores(address, cells, place);
}

Origin Explainer::separate_stores(Both<Address> address, const Both<Cell>& cells, Origin place) {
  Origins& origins = study_.origins;
  if (is_excuse(place) || origins.is_convicted(place)) return place;
  Origin origin = Origin::None;
  for (const Side side : both_sides) {
    const Cell& cell = cells[side];
    if (cell.store == Store::Lone || cell.store == Store::Accepted) {
      origin = origins.join(origin, cell.origin);
    }
  }
  if (!is_excuse(origin)) {
    for (const Side side : both_sides) stores_.note_read(side, address[side]);
  }
  if (origin != Origin::None) return origin;
  // The main program and a handler have both stored here, in another order.
  if (cells.a.store == Store::Paired && cells.b.store == Store::Paired &&
      cells.a.partner == address.b && cells.b.partner == address.a) {
    return Origin::Timing;
  }
  // Either a store or this read names the wrong variable.
  for (const Side side : both_sides) {
    const Cell& cell = cells[side];
    if (cell.store != Store::Stray && cell.store != Store::Paired) continue;
    Both<Address> stored = address;
    stored[other(side)] = cell.partner;
    if (stored != address && study_.data.support(stored) < study_.data.support(address)) {
      return stores_.report_misplaced(side, address[side]);
    }
  }
  const Origin earlier = origins.join(cells.a.origin, cells.b.origin);
  const bool wrong_variable =
      place == Origin::None && study_.data.correspond(address) == Answer::No;
  return is_excuse(earlier) && !wrong_variable ? earlier : data(address, place);
}

Origin Explainer::data(Both<Address> address, Origin place) {
  const Both<Run>& runs = study_.runs;
  if (is_excuse(place) || study_.origins.is_convicted(place)) return place;
  if (runs.a.is_relocated(address.a) && runs.b.is_relocated(address.b)) return Origin::Moved;
  if (runs.a.code.is_ignored({address.a, address.a}) ||
      runs.b.code.is_ignored({address.b, address.b})) {
    return Origin::Ignored;
  }
  return study_.suspect(study_.data.origin_of(address.a), place);
}

Origin Explainer::lone_bytes(Side side, Address first, unsigned size) {
  const Run& run = study_.runs[side];
  Origin origin = Origin::None;
  for (unsigned index = 0; index < size; ++index) {
    const Cell* cell = run.memory.cells().find(first + index);
    if (cell == nullptr || cell->origin == Origin::None || run.was_unpacking(cell->when)) continue;
    origin = study_.origins.join(origin, cell->origin);
  }
  return origin;
}

Origin Explainer::lone_operand(Side side, const Context& context, const isa::Operand& operand,
                               const Datum& read) {
  const Run& run = study_.runs[side];
  const auto label = [&](std::uint8_t number) {
    if (number == run.machine.cpu.status) {
      return study_.origins.join(context.labels.carry, context.labels.other_flags);
    }
    return number == no_register ? Origin::None : context.labels.registers[side][number];
  };
  if (is_register(operand)) return label(operand.base);
  if (!is_memory(operand)) return Origin::None;
  const Origin place = study_.origins.join(label(operand.base), label(operand.index));
  if (!read) return place;
  if (read.chip && run.role_of(read) != ChipRole::ReadsBack) {
    const Latch* latch = latch_read_by(run.machine, read);
    const bool timeless =
        run.role_of(read) == ChipRole::Input || (latch != nullptr && !latch->shares_register);
    return timeless ? Origin::None : Origin::Timing;
  }
  const Origin stored = lone_bytes(side, run.cell_address(read), read.size);
  return is_excuse(place) && operand.base != run.machine.cpu.stack_pointer ? place : stored;
}

}  // namespace latchtrace::align
