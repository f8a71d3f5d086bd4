#include "importer/steps/run_builder.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::logs {

namespace {

using Evidence = InterruptFinder::Evidence;

constexpr Address c64_port = 1;
constexpr AddressRange c64_io{0xd000, 0xdfff};
constexpr AddressRange a500_cias{0xbf0000, 0xbfffff};
constexpr AddressRange a500_custom_chips{0xdff000, 0xdfffff};

constexpr bool shows_c64_io(std::uint32_t port) { return (port & 4U) != 0 && (port & 3U) != 0; }

Coverage coverage_of(const Observation& first) {
  return {.cycles = first.cycle || first.beam,
          .beam = first.beam.has_value(),
          .accesses = false,
          .chips = false,
          .registers = first.registers.known,
          .status_bits = first.registers.status_bits};
}

}  // namespace

RunBuilder::RunBuilder(OutputFile& file, const Machine& machine, Habits habits)
    : machine_(machine),
      habits_(habits),
      frames_(file, machine),
      facts_(machine.cpu.id),
      interrupts_(machine.cpu.id) {}

// Flattened, since a small struct or std::optional that a call returns goes through memory, and
// waits there for every store before it. What is rare is kept out of line.
[[gnu::flatten]] void RunBuilder::add_upcoming(StepKind kind) {
  Observation& next = upcoming();
  normalise(next);
  if (is_empty()) {
    coverage_ = coverage_of(next);
    entry_ = next.pc;
    first_cycle_ = next.cycle;
  } else if ((coverage_.registers & ~next.registers.known) != 0) {
    reject("registers that earlier instructions show are missing");
  }
  set_time(next);

  if (!is_empty()) complete_last(kind, next);

  last_ = &next;
  last_kind_ = kind;
  reported_.clear();
  remarks_ = {};
}

void RunBuilder::normalise(Observation& next) const {
  const CpuLayout& cpu = machine_.cpu;
  RegisterRow& row = next.registers;
  switch (cpu.id) {
    case Cpu::M68000:
      next.pc &= cpu.address_mask;
      row.values[m68000_register::Status] &= m68000_status::implemented;
      return;
    case Cpu::Mos6510:
      if (next.pc > cpu.address_mask) reject("${:x} is not an address of the 6510", next.pc);
      for (unsigned i = 0; i < mos6510_register::Status; ++i) row.values[i] &= 0xffU;
      row.values[mos6510_register::Status] =
          (row[mos6510_register::Status] | mos6510::UnusedBit) & (0xffU & ~mos6510::BreakBit);
      return;
  }
}

void RunBuilder::set_time(Observation& next) {
  if (next.beam && (next.beam->line > machine_.lines || next.beam->column > 2 * machine_.columns)) {
    reject("the {} has no line {}, column {}", machine_.name, next.beam->line, next.beam->column);
  }
  const Cycle previous = is_empty() ? 0 : last_->cycle.value_or(0);
  if (first_cycle_) {
    if (!next.cycle) reject("the cycle that earlier instructions show is missing");
    if (*next.cycle < 0 || *next.cycle > max_cycle) reject("the cycle is out of range");
    next.cycle = *next.cycle - *first_cycle_;
    if (*next.cycle < previous) {
      reject("the clock goes back by {} cycles; was the machine reset?", previous - *next.cycle);
    }
  } else if (next.cycle) {
    reject("it has a cycle, which the first instruction lacks");
  } else if (coverage_.beam) {
    if (!next.beam) reject("the beam position that earlier instructions show is missing");
    const Cycle offset = frames_.offset_of(*next.beam);
    if (is_empty()) frame_origin_ = -offset;
    if (previous - (frame_origin_ + offset) > frames_.frame_length() / 2) {
      frame_origin_ += frames_.frame_length();
    }
    next.cycle = std::max(previous, frame_origin_ + offset);
    if (!is_empty()) next.beam.reset();
  }
  if (!coverage_.beam) next.beam.reset();
}

void RunBuilder::complete_last(StepKind next_kind, const Observation& next) {
  const Observation& last = *last_;
  if (last_kind_ == StepKind::Interrupt) return write_interrupt(last, next.pc);
  const InstructionFacts& facts = facts_.of(last.pc, last.code);
  const unsigned stack = machine_.cpu.stack_pointer;
  const bool just_goes_on =
      facts.may_lead_to(next.pc) && next.registers[stack] == last.registers[stack] &&
      !remarks_.gap && !remarks_.announced &&
      next.cycle.value_or(0) - last.cycle.value_or(0) <= habits_.longest_step &&
      !(habits_.drops_repeats && facts.repeats_itself());
  just_goes_on ? write_instruction(facts, next) : complete_in_doubt(facts, next_kind, next);
}

// An interrupt or a gap may have come after it.
[[gnu::noinline]] void RunBuilder::complete_in_doubt(const InstructionFacts& facts,
                                                     StepKind next_kind, const Observation& next) {
  const Observation& last = *last_;
  const bool may_hide_interrupt = next_kind == StepKind::Instruction && !remarks_.gap;

  if (habits_.lists_put_off_instruction) {
    if (remarks_.gap) return write_gap(last, *remarks_.gap + 1);  // nothing says whether it ran
    if (remarks_.announced ? *remarks_.announced == last.pc
                           : interrupts_.in_place_of(facts, last, next)) {
      return write_interrupt(last, next.pc);
    }
  }

  const Evidence evidence =
      may_hide_interrupt ? interrupts_.between(facts, last, next) : Evidence::None;
  const bool interrupted = remarks_.announced || evidence == Evidence::Interrupt ||
                           (evidence == Evidence::StrayPc && !habits_.skips_silently);
  const bool skipped = remarks_.gap ||
                       (habits_.drops_repeats && facts.repeats_itself() && next.pc != last.pc) ||
                       (habits_.skips_silently && !interrupted && breaks_off(facts, next));
  if (interrupted) return write_before_interrupt(facts, next, skipped);
  if (skipped) return write_before_gap(facts);
  write_instruction(facts, next);
}

void RunBuilder::write_before_interrupt(const InstructionFacts& facts, const Observation& handler,
                                        bool skipped) {
  Observation after = interrupts_.before_entry(facts, *last_, handler);
  if (remarks_.announced) after.pc = *remarks_.announced & machine_.cpu.address_mask;
  skipped ? write_before_gap(facts) : write_instruction(facts, after);
  write_interrupt(after, handler.pc);
}

void RunBuilder::write_before_gap(const InstructionFacts& facts) {
  Observation unknown = *last_;
  unknown.registers.known = 0;
  write_instruction(facts, unknown);
  write_gap(*last_, remarks_.gap.value_or(0));
}

bool RunBuilder::breaks_off(const InstructionFacts& facts, const Observation& next) const {
  const Cycle elapsed = next.cycle.value_or(0) - last_->cycle.value_or(0);
  return facts.leads_to(next.pc) == false || elapsed > habits_.longest_step;
}

void RunBuilder::write_step(StepKind kind, const Observation& state, std::uint32_t code) {
  if (state.cycle) frames_.advance_to(*state.cycle, state.beam, state.registers);
  frames_.add_step(kind, state.cycle.value_or(0), state.pc, code, state.registers);
}

[[gnu::flatten]] void RunBuilder::write_instruction(const InstructionFacts& facts,
                                                    const Observation& after) {
  const Observation& state = *last_;
  const Cycle start = state.cycle.value_or(0);
  write_step(StepKind::Instruction, state, facts.step_code());
  interrupts_.follow(facts, state.pc);
  if (!facts.is_whole() || state.code.assembled) {
    coverage_.code &= state.code.size != 0;
    coverage_.text_only_code |= state.code.size != 0;
  }
  for (unsigned at = 4; at < facts.instruction().length; at += 2) {
    const unsigned word = (state.code.bytes[at] << 8U) | state.code.bytes[at + 1];
    frames_.add_access(AccessKind::Fetch, Width::Word, Space::Memory, state.pc + at, word, start);
  }

  const Cycle last_bus_cycle = std::max(start, after.cycle.value_or(0) - machine_.cpu.bus_clocks);
  if (!reported_.empty() && write_reported(&facts, state, after.pc, last_bus_cycle)) return;

  const std::optional<Transferred> moved = facts.transferred(state.registers, after.registers);
  if (!moved) return;
  std::optional<Address> address = facts.address(state.registers);
  if (!address) address = remarks_.pointed_at;
  if (!address) return;
  write_access({moved->kind, *address, moved->value, facts.instruction().size}, last_bus_cycle);
}

[[gnu::noinline]] void RunBuilder::write_interrupt(const Observation& state, Address handler) {
  write_step(StepKind::Interrupt, state, 0);
  interrupts_.enter(state.pc, handler);
  if (last_kind_ == StepKind::Interrupt)
    write_reported(nullptr, state, handler, state.cycle.value_or(0));
}

// Returns whether any of them carried data.
[[gnu::noinline]] bool RunBuilder::write_reported(const InstructionFacts* facts,
                                                  const Observation& state, Address next,
                                                  Cycle at) {
  label_accesses(machine_.cpu.id, facts, state, next, reported_);
  bool has_data = false;
  for (const ReportedAccess& access : reported_) {
    write_access(access, at);
    has_data |= access.kind == AccessKind::Read || access.kind == AccessKind::Write;
  }
  return has_data;
}

void RunBuilder::write_gap(const Observation& state, std::uint32_t count) {
  write_step(StepKind::Gap, state, count);
}

void RunBuilder::access(const ReportedAccess& access) {
  if (is_empty()) reject("an access comes before any instruction");
  const bool fits = std::has_single_bit(access.size) && access.size <= machine_.cpu.register_size;
  if (!fits) reject("this CPU makes no access of {} bytes", access.size);
  // A 6510 that waits for the bus repeats its read. No instruction needs one address more than
  // twice.
  const auto is_same_read = [&](const ReportedAccess& other) {
    return other.kind == AccessKind::Read && other.address == access.address;
  };
  if (access.kind == AccessKind::Read && reported_.size() >= 2 &&
      std::all_of(reported_.end() - 2, reported_.end(), is_same_read)) {
    reported_.erase(reported_.end() - 2);
  }
  if (reported_.size() < Step::max_accesses) reported_.push_back(access);
}

void RunBuilder::write_access(const ReportedAccess& access, Cycle at) {
  if (access.cycle && first_cycle_)
    at = std::clamp<Cycle>(*access.cycle, 0, max_cycle) - *first_cycle_;
  const Address address = access.address & machine_.cpu.address_mask;
  const Space space = space_of(address);
  const Width width = access.size == 1 ? Width::Byte : Width::Word;
  if (access.size == 4) {
    frames_.add_access(access.kind, width, space, address, access.value >> 16U, at);
  }
  frames_.add_access(access.kind, width, space, address + (access.size == 4 ? 2 : 0), access.value,
                     at);
  if (access.kind == AccessKind::Write && address == c64_port) {
    c64_io_visible_ = shows_c64_io(access.value);
  }
}

Space RunBuilder::space_of(Address address) const {
  const auto chip_if = [](bool is_chip) { return is_chip ? Space::Chip : Space::Memory; };
  switch (machine_.family) {
    case Family::C64:
      return chip_if(c64_io_visible_ && c64_io.contains(address));
    case Family::A500:
      return chip_if(a500_cias.contains(address) || a500_custom_chips.contains(address));
  }
  std::abort();
}

void RunBuilder::finish(Header header, StopReason reason) {
  if (is_empty()) reject("there is no instruction");
  Observation end = *last_;
  end.registers.known = 0;
  if (last_kind_ == StepKind::Interrupt) {
    write_interrupt(end, end.pc);
  } else {
    const InstructionFacts& facts = facts_.of(end.pc, end.code);
    write_instruction(facts, end);
    end.pc = facts.successor(end.registers[machine_.cpu.status]).value_or(end.pc);
  }
  header.machine = &machine_;
  header.entry = entry_;
  header.coverage = coverage_;
  frames_.finish(header, {.reason = reason, .pc = end.pc & machine_.cpu.address_mask},
                 end.cycle ? *end.cycle + machine_.cpu.bus_clocks : 0, end.registers);
}

}  // namespace latchtrace::logs
