#include "importer/listing/listing.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/mos6510_opcodes.hpp"
#include "isa/traits.hpp"

namespace latchtrace::logs {

namespace {

// Several frames, so that an interrupt is among them.
constexpr std::size_t held_entries = 32768;
// So many votes overrule `--layout`, which may have been meant for the other log of a diff.
constexpr unsigned overwhelming = 8;
constexpr std::size_t most_handlers = 4096;

bool is_repeatable(const isa::Instruction& instruction) {
  return (instruction.registers_read & instruction.registers_written) == 0 &&
         (instruction.flags_read & instruction.flags_written) == 0 &&
         instruction.flow < isa::Flow::Call;
}

// How many bytes an instruction puts on the stack.
std::uint32_t bytes_pushed(const CpuLayout& cpu, const isa::Instruction& instruction) {
  if (instruction.flow == isa::Flow::Call) return cpu.pointer_size;
  const isa::Operand& target = instruction.destination;
  if (target.base != cpu.stack_pointer || target.base_step >= 0) return 0;
  const bool is_list = instruction.source.kind == isa::Operand::Kind::RegisterList;
  return std::max(instruction.size, cpu.opcode_size) *
         (is_list ? std::popcount(instruction.source.value) : 1);
}

// `row` is the state when the interrupt came, and `later` that after the handler's `first`.
void enter_handler(const CpuLayout& cpu, const isa::Instruction& first, const RegisterRow& later,
                   RegisterRow& row) {
  std::uint32_t& status = row.values[cpu.status];
  std::uint32_t& stack = row.values[cpu.stack_pointer];
  switch (cpu.id) {
    case Cpu::Mos6510:
      status |= mos6510::InterruptBit;
      stack -= interrupt_entry(cpu.id).frame_size;
      return;
    case Cpu::M68000:
      break;
  }
  if ((status & cpu.supervisor_bit) != 0) {
    stack -= interrupt_entry(cpu.id).frame_size;
  } else {
    row.values[m68000_register::InactiveSp] = stack;
    stack = later[cpu.stack_pointer] + bytes_pushed(cpu, first);
  }
  status = (status & m68000_status::flags) | (later[cpu.status] & ~m68000_status::flags);
}

}  // namespace

Listing::Listing(RunBuilder& run, const Layout& layout, Presumptions presumptions)
    : run_(run),
      machine_(run.machine()),
      layout_(layout),
      presumptions_(presumptions),
      evidence_(machine_.cpu) {}

void Listing::add(const Step& step, std::uint64_t line) {
  const std::optional<Cycle>& cycle = step.seen.cycle;
  if (cycle && (*cycle < 0 || *cycle > max_cycle)) reject("the cycle is out of range");
  settled_ ? pass_on(step) : hold(step, line);
}

void Listing::add(const Entry& entry, std::uint64_t line) {
  if (const auto* step = std::get_if<Step>(&entry)) return add(*step, line);
  settled_ ? pass_on(entry) : hold(entry, line);
}

void Listing::hold(const Entry& entry, std::uint64_t line) {
  held_.push_back({entry, line});
  if (held_.size() == held_entries) settle({});
}

void Listing::finish(Header header, std::optional<std::uint64_t> cut_line) {
  if (!settled_) settle(cut_line);
  if (stamps_late_) header.settings["clock"] = "after-stall";
  run_.finish(std::move(header));
}

void Listing::settle(std::optional<std::uint64_t> cut_line) {
  settled_ = true;
  if (!presumptions_.is_table) fill_in_first_registers();
  std::vector<Listed> sample;
  bool follows_gap = false;
  for (const Held& held : held_) {
    const Step* step = std::get_if<Step>(&held.entry);
    follows_gap |= std::holds_alternative<Gap>(held.entry);
    if (step == nullptr || step->kind != Step::Kind::Instruction) continue;
    sample.push_back({step->seen, instruction_of(machine_.cpu.id, step->seen), 0,
                      std::exchange(follows_gap, false)});
  }
  settle_address(sample);
  settle_state(sample);
  settle_clock(sample);
  settle_put_off(sample);
  learn_handlers(sample);
  for (const Held& held : std::exchange(held_, {})) {
    try {
      pass_on(held.entry);
    } catch (const BadEntry& error) {
      if (held.line != cut_line) throw BadLine(error.what(), held.line);
    }
  }
}

// A bus decoder knows a register only once the program has shown it, and some logs list only those
// that change.
void Listing::fill_in_first_registers() {
  const CpuLayout& cpu = machine_.cpu;
  RegisterRow later;
  for (auto held = held_.rbegin(); held != held_.rend(); ++held) {
    Step* step = std::get_if<Step>(&held->entry);
    if (step == nullptr) continue;
    RegisterRow& row = step->seen.registers;
    for (unsigned i = 0; i < row.values.size(); ++i) {
      if (later.has(i) && !row.has(i) && i != cpu.status) row.set(i, later[i]);
    }
    if (later.has(cpu.status)) {
      row.set_status(cpu, later[cpu.status], later.status_bits & ~row.status_bits);
    }
    later = row;
  }
}

void Listing::settle_address(std::span<const Listed> sample) {
  FlowEvidence flow;
  bool assembled = false;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    flow.add(sample[i - 1].instruction, sample[i].instruction,
             sample[i].seen.pc - sample[i - 1].seen.pc);
    assembled |= sample[i].seen.code.assembled;
  }
  const bool is_shown = flow.own.misses < flow.next.misses ||
                        (flow.favours_next() && flow.next.cases >= overwhelming);
  address_is_next_ =
      layout_.addresses && !is_shown ? layout_.addresses == AddressOf::Next : flow.favours_next();
  if (!layout_.addresses && !address_is_next_ && flow.leans_to_next()) {
    reject(
        "too few lines show whether an address is its instruction's or the next one's; give "
        "--layout addresses=own or addresses=next");
  }
  if (address_is_next_ && assembled) {
    reject("each address is that of the next instruction, and so the code's bytes are needed");
  }
}

void Listing::settle_state(std::span<const Listed> sample) {
  for (const Listed& listed : sample) evidence_.add(listed.seen, listed.instruction);
  std::optional<StateTime> state = evidence_.verdict(overwhelming);
  state_is_sure_ = state || layout_.state;
  if (!state) state = layout_.state;
  if (!state && address_is_next_) state = StateTime::After;
  const bool has_code = !sample.empty() && sample.front().instruction.length != 0;
  // Without the code or the stack pointer, an interrupt looks like a jump that changes a register.
  const bool has_stack =
      !sample.empty() && sample.front().seen.registers.has(machine_.cpu.stack_pointer);
  const bool is_presumed = presumptions_.is_table || !has_code;
  if (!state)
    state = evidence_.verdict(presumptions_.is_table || (!has_code && !has_stack) ? 2 : 1);
  if (!state && !is_presumed && evidence_.saw_change() &&
      !presumptions_.lists_put_off_instruction) {
    reject(
        "nothing shows whether a line's registers are those before its instruction or after it; "
        "give --layout state=before or state=after");
  }
  state_ = state.value_or(StateTime::Before);
}

void Listing::settle_clock(std::span<const Listed> sample) {
  std::vector<Cycle> column;
  std::vector<Duration> durations;
  const bool has_clock = !sample.empty() && sample.front().seen.cycle;
  for (const Listed& listed : sample) {
    const Observation& seen = listed.seen;
    if (has_clock ? !seen.cycle : !seen.beam) continue;
    column.push_back(has_clock ? *seen.cycle : run_.frames().offset_of(*seen.beam));
    durations.push_back(duration_of(machine_.cpu.id, seen, listed.instruction));
  }
  clock_ = read_clock(machine_, column, durations);
  const bool is_shown = clock_.is_convincing() && clock_.cases >= overwhelming &&
                        !clock_.has_rival && sample.front().instruction.length != 0;
  if (layout_.clock == ClockKind::None || (layout_.clock && !is_shown)) {
    clock_ = read_clock(machine_, column, durations, layout_.clock);
  } else if (!has_clock) {
    clock_ = {clock_.kind == ClockKind::End ? ClockKind::End : ClockKind::Start};
  } else if (presumptions_.is_table && clock_.cases < overwhelming &&
             std::ranges::is_sorted(column)) {
    clock_ = {};
  } else if (clock_.has_rival) {
    reject(
        "nothing shows whose length a line's cycles are; give --layout clock=length for its own "
        "instruction's, or clock=previous");
  } else if (!presumptions_.is_table && clock_.cases >= overwhelming && !clock_.is_possible()) {
    reject(
        "its clock does not fit the instructions' lengths; give --layout clock=start to take it as "
        "it is, or clock=none to leave it out");
  }
}

// Some emulators list an instruction and then take an interrupt in its place. The handler then
// returns to it.
void Listing::settle_put_off(std::span<const Listed> sample) {
  if (machine_.cpu.id != Cpu::Mos6510) return;
  int votes = 0;
  std::optional<Address> interrupted;
  for (std::size_t i = 1; i < sample.size() && state_ == StateTime::Before; ++i) {
    const Observation& seen = sample[i - 1].seen;
    const isa::Flow flow = sample[i - 1].instruction.flow;
    const Address next = sample[i].seen.pc;
    if (sample[i].follows_gap) {
      interrupted.reset();
    } else if (flow == isa::Flow::InterruptReturn && interrupted) {
      votes += next == *std::exchange(interrupted, {}) ? 1 : -1;
    } else if (seen.code.size != 0 && flow <= isa::Flow::Jump) {
      const InstructionFacts facts(Cpu::Mos6510, seen.pc, seen.code);
      if (facts.leads_to(next) != false) continue;
      if (!facts.repeats_itself()) interrupted = seen.pc;
      if (seen.cycle && sample[i].seen.cycle && clock_.kind == ClockKind::Start) {
        const Cycle taken = clock_.clocks(*sample[i].seen.cycle - *seen.cycle);
        votes += taken == interrupt_entry(Cpu::Mos6510).clocks ? 1 : 0;
      }
    }
  }
  const bool presumed = presumptions_.lists_put_off_instruction && state_ == StateTime::Before;
  run_.set_habits({.lists_put_off_instruction = votes == 0 ? presumed : votes > 0});
}

// Without the 68000's mask, an interrupt after a return shows only in that its handler is known.
// It may be a later interrupt that makes it so.
void Listing::learn_handlers(std::span<const Listed> sample) {
  const CpuLayout& cpu = machine_.cpu;
  if (cpu.id != Cpu::M68000 || address_is_next_) return;
  for (std::size_t i = 1; i < sample.size() && handlers_.size() < most_handlers; ++i) {
    const Observation& seen = sample[i - 1].seen;
    const Address next = sample[i].seen.pc;
    if ((seen.registers.status_bits & cpu.interrupt_mask) != 0) return;
    if (sample[i].follows_gap || seen.code.size == 0) continue;
    if (sample[i - 1].instruction.flow > isa::Flow::Call) continue;
    if (InstructionFacts(cpu.id, seen.pc, seen.code).leads_to(next) != false) continue;
    handlers_.insert(next);
    run_.expect_handler(next & cpu.address_mask);
  }
}

void Listing::pass_on(const Entry& entry) {
  if (const auto* step = std::get_if<Step>(&entry)) return pass_on(*step);
  if (const auto* gap = std::get_if<Gap>(&entry)) return run_.gap(gap->count);
  if (const auto* put_off = std::get_if<PutOff>(&entry)) return run_.interrupt_at(put_off->pc);
  ReportedAccess access = std::get<ReportedAccess>(entry);
  if (clock_.kind != ClockKind::Start || clock_.ticks != clock_.per) access.cycle.reset();
  if (!dropped_last_) run_.access(access);
}

void Listing::pass_on(const Step& step) {
  const bool counts_lengths =
      clock_.kind == ClockKind::Length || clock_.kind == ClockKind::PreviousLength;
  if (step.kind == Step::Kind::Note && (!counts_lengths || !last_)) return;
  const bool is_interrupt = step.kind != Step::Kind::Instruction;
  const bool is_shifted = address_is_next_ || state_ == StateTime::After ||
                          (clock_.kind != ClockKind::Start && clock_.kind != ClockKind::None);
  Listed listed{step.seen};
  const bool is_evidence = !state_is_sure_ && !is_interrupt && step.seen.registers.known != 0;
  if (is_shifted || is_evidence) listed.instruction = instruction_of(machine_.cpu.id, step.seen);
  if (is_evidence) {
    evidence_.add(listed.seen, listed.instruction);
    const std::optional<StateTime> state = evidence_.verdict(overwhelming);
    state_is_sure_ = state.has_value();
    if (state && state != state_) {
      reject("only here does it show when its registers were taken; give --layout state={}",
             state == StateTime::After ? "after" : "before");
    }
  }

  Observation& start = run_.upcoming() = step.seen;
  const bool goes_on = listed.instruction.length != 0 && listed.instruction.flow == isa::Flow::Next;
  if (address_is_next_ && goes_on) start.pc -= listed.instruction.length;
  if (address_is_next_ && !goes_on && last_) start.pc = last_->seen.pc;
  const bool entered = is_shifted && !is_interrupt && follows_interrupt(listed);
  if (entered && handlers_.size() < most_handlers) handlers_.insert(start.pc);
  const bool has_registers = set_registers(start, listed, entered);
  const bool has_time = set_time(start, listed, entered);
  const bool has_address = !address_is_next_ || goes_on || (last_ && !entered);
  dropped_last_ = !has_registers || !has_time || !has_address;
  if (dropped_last_ && last_) run_.gap(1);
  if (!dropped_last_) run_.add_upcoming(is_interrupt ? StepKind::Interrupt : StepKind::Instruction);
  last_ = listed;
  last_was_interrupt_ = is_interrupt;
}

bool Listing::follows_interrupt(const Listed& listed) const {
  if (!last_ || last_was_interrupt_) return false;
  const CpuLayout& cpu = machine_.cpu;
  const Observation& last = last_->seen;
  const Address distance = listed.seen.pc - last.pc;
  const isa::Instruction& sequential = address_is_next_ ? listed.instruction : last_->instruction;
  if (sequential.length != 0 && sequential.flow == isa::Flow::Next) {
    return distance != sequential.length;
  }
  // The registers of the two lines lie on either side of this instruction, and perhaps an
  // interrupt.
  const isa::Instruction& between =
      state_ == StateTime::After ? listed.instruction : last_->instruction;
  const RegisterRow& earlier = last.registers;
  const RegisterRow& later = listed.seen.registers;
  if (cpu.id == Cpu::Mos6510 && earlier.has(cpu.stack_pointer)) {
    const std::uint32_t pulled = between.flow == isa::Flow::Return            ? 2
                                 : between.flow == isa::Flow::InterruptReturn ? 3
                                                                              : 0;
    const std::uint32_t fall = earlier[cpu.stack_pointer] - later[cpu.stack_pointer];
    return between.flow != isa::Flow::Trap && between.mnemonic != "txs" &&
           ((fall + pulled - bytes_pushed(cpu, between)) & cpu.stack_mask) ==
               interrupt_entry(cpu.id).frame_size;
  }
  if (cpu.id == Cpu::M68000 && (earlier.status_bits & cpu.interrupt_mask) != 0 &&
      !sets_status(between, cpu)) {
    return (later[cpu.status] & cpu.interrupt_mask) > (earlier[cpu.status] & cpu.interrupt_mask);
  }
  if (address_is_next_) return false;
  const std::optional<bool> leads =
      InstructionFacts(cpu.id, last.pc, last.code).leads_to(listed.seen.pc);
  return leads ? !*leads
               : last_->instruction.flow != isa::Flow::Trap && handlers_.contains(listed.seen.pc);
}

// False if the log does not show them. The state after the first instruction stands for that before
// it only if running the instruction again would change nothing.
bool Listing::set_registers(Observation& start, const Listed& listed, bool entered) const {
  if (state_ == StateTime::Before || listed.seen.registers.known == 0) return true;
  if (!last_) return listed.instruction.length != 0 && is_repeatable(listed.instruction);
  start.registers = last_->seen.registers;
  if (entered)
    enter_handler(machine_.cpu, listed.instruction, listed.seen.registers, start.registers);
  return true;
}

bool Listing::set_time(Observation& start, Listed& listed, bool entered) {
  const Observation& seen = listed.seen;
  if (clock_.kind == ClockKind::None) start.cycle = std::nullopt;
  const bool beam_is_late = clock_.kind == ClockKind::End ||
                            (clock_.kind == ClockKind::Length && state_ == StateTime::After);
  const Duration duration = clock_.kind == ClockKind::Start || clock_.kind == ClockKind::None
                                ? Duration{}
                                : duration_of(machine_.cpu.id, seen, listed.instruction);
  const Cycle least = duration.least;
  const Cycle entry = entered ? interrupt_entry(machine_.cpu.id).clocks : 0;
  // Only its usual duration says when the first instruction began.
  bool is_known = last_ || clock_.kind != ClockKind::End || least == duration.usual_most;
  if (seen.beam && beam_is_late) {
    const Cycle offset = last_ && last_->seen.beam
                             ? run_.frames().offset_of(*last_->seen.beam) + entry
                             : run_.frames().offset_of(*seen.beam) - least;
    is_known = is_known && offset >= 0;
    start.beam = machine_.beam({}, std::max<Cycle>(offset, 0) % run_.frames().frame_length());
  }
  if (!start.cycle) return is_known;

  const bool is_counter = clock_.kind <= ClockKind::End;
  const Cycle previous = clock_.clocks(ticks_);
  const Cycle logged = *seen.cycle;
  const bool has_last = last_ && last_->seen.cycle;
  ticks_ +=
      is_counter && has_last ? ticks_between(machine_, clock_, *last_->seen.cycle, logged) : logged;
  if (ticks_ > max_cycle) reject("the cycle is out of range");
  const Cycle now = clock_.clocks(ticks_);
  listed.length = now - previous;
  if (clock_.kind == ClockKind::Start || clock_.kind == ClockKind::PreviousLength) {
    start.cycle = now;
  } else if (!has_last) {
    start.cycle = clock_.kind == ClockKind::End ? std::max<Cycle>(now - least, 0) : 0;
    listed.length = least;
  } else if (listed.length >= least + entry) {
    // Nothing says whether a wait for DMA fell in the interrupt's entry or in the instruction.
    start.cycle = entered ? now - least : previous;
    stamps_late_ |= *start.cycle != previous + entry;
  } else if (!is_counter && entered &&
             last_->length <
                 duration_of(machine_.cpu.id, last_->seen, last_->instruction).least + entry) {
    if (!layout_.clock) {
      reject(
          "its lengths leave out the interrupt before this line; give --layout clock=length to "
          "count {} cycles for each, or clock=none",
          entry);
    }
    ticks_ += entry * clock_.ticks / clock_.per;
    start.cycle = previous + entry;
  } else {
    start.cycle = previous;
  }
  return is_known;
}

}  // namespace latchtrace::logs
