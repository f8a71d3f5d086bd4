#include "diff/exact/rejoin/chip_reads.hpp"

#include <cstdlib>

#include "diff/describe.hpp"
#include "diff/exact/behaviours.hpp"
#include "diff/explain/registers.hpp"

namespace latchtrace::exact {

namespace {

bool holds_events(const Machine& machine, Address address) {
  return machine.role_of(address) == ChipRole::Input || machine.signal_at(address) == Signal::Latch;
}

// When the operand is read: in an instruction's last cycle, but for a read-modify-write.
Cycle read_offset(const StepPair& pair, Side side, const Machine& machine) {
  for (const Access access : pair.steps[side].accesses()) {
    if (access.kind() == AccessKind::Read && access.is_chip()) return access.offset();
  }
  return std::max<Cycle>(pair.lengths[side] - machine.cpu.bus_clocks, 0);
}

}  // namespace

std::optional<ChipReads::Read> ChipReads::read_by(const HeldStep& step,
                                                  const isa::Instruction& instruction,
                                                  const Reach& reach) const {
  const auto is_register = [&](Address address) {
    return context_.machine.family != Family::C64 || !vic::colour_ram.contains(address);
  };
  if (!reach.reads[0].is_used && !reach.reads[1].is_used && context_.comparer.common().code)
    return std::nullopt;
  const DataAccesses data = data_accesses(instruction, step.accesses());
  for (const Datum& shown : data.reads) {
    if (shown && shown.chip && is_register(shown.address)) return Read{shown, true};
  }
  if (data.reads[0]) return std::nullopt;
  for (const Reach::Operand& read : reach.reads) {
    if (read.address && is_register(*read.address) &&
        (context_.machine.chip_addresses.contains(*read.address) ||
         context_.machine.signal_at(*read.address) != Signal::None)) {
      return Read{{*read.address, 0, static_cast<std::uint8_t>(reach.size), true}};
    }
  }
  return std::nullopt;
}

std::uint32_t ChipReads::idle_value(Address address) const {
  return context_.machine.role_of(address) == ChipRole::Input ? 0xff : 0;
}

std::optional<std::uint32_t> ChipReads::infer(const HeldStep& step, const Read& read,
                                              std::uint32_t expected) const {
  if (read.is_shown) return read.datum.value;
  if (context_.machine.cpu.id != Cpu::Mos6510) return std::nullopt;
  const bool counts = is_counter(context_.machine, read.datum.address);
  return operand_behind(step.step().code >> 24U, mos6510_row(step.before()),
                        mos6510_row(step.frame->after(step.index)), expected,
                        counts ? Nearness::Count : Nearness::Bits);
}

void ChipReads::note(Side side, const HeldStep& step, Read read) {
  const Address address = read.datum.address;
  if (!holds_events(context_.machine, address)) return;
  if (const std::optional<std::uint32_t> value = infer(step, read, idle_value(address)))
    last_seen_[side][{address, *value}] = context_.phase.time_of(side, step);
}

bool ChipReads::clocks_explain(const StepPair& pair, const Both<Datum>& reads) const {
  const Machine& machine = context_.machine;
  const Phase& phase = context_.phase;
  const Address address = machine.chip_register(reads.a.address);
  if (machine.family == Family::C64 && address == machine.raster_register) {
    // Each is held against its own beam, give or take the step to the next line.
    Both<int> errors{};
    for (const Side side : both_sides) {
      const auto beam = phase.beam_at(side, pair.steps[side], read_offset(pair, side, machine));
      if (!beam || beam->line == 0 || beam->line + 1 == machine.lines) return true;
      errors[side] = static_cast<std::int8_t>(reads[side].value - beam->line);
    }
    return std::abs(errors.a - errors.b) <= 1;
  }
  if (is_timer_count(machine, address)) {
    // It was started, and is read, that far apart at most.
    return std::abs(static_cast<std::int8_t>(reads.a.value - reads.b.value)) <=
           2 * phase.widest_skew();
  }
  return machine.role_of(address) != ChipRole::ReadsBack;
}

void ChipReads::judge(const StepPair& pair, Both<Read> reads) {
  const Machine& machine = context_.machine;
  const Phase& phase = context_.phase;
  const Address address = reads.a.datum.address;
  const auto beam = phase.beam_at(Side::A, pair.steps.a, read_offset(pair, Side::A, machine));
  const bool is_raster = machine.chip_register(address) == machine.raster_register;
  const auto beam_b = phase.beam_at(Side::B, pair.steps.b, read_offset(pair, Side::B, machine));
  const bool has_beams = is_raster && beam && beam_b;
  // Where a log does not show the value, the likeliest that fits is taken.
  const std::optional<std::uint32_t> in_a = infer(pair.steps.a, reads.a,
                                                  has_beams          ? beam->line & 0xffU
                                                  : reads.b.is_shown ? reads.b.datum.value
                                                                     : idle_value(address));
  const std::optional<std::uint32_t> in_b =
      infer(pair.steps.b, reads.b,
            has_beams                      ? beam_b->line & 0xffU
            : is_counter(machine, address) ? in_a.value_or(0)
                                           : idle_value(address));
  Both<Datum> data{reads.a.datum, reads.b.datum};
  const bool has_values = in_a && in_b && in_a != in_b;
  data.a.value = has_values ? *in_a : 0;
  data.b.value = has_values ? *in_b : mask_of_size(data.a.size);
  Occurrence occurrence = chip_read_differs(machine, pair.steps.b, data.a, data.b.value, beam);
  const auto example = [&] {
    Finding finding = context_.comparer.finding_at(pair.steps, occurrence.kind, {});
    finding.in_chip = true;
    if (occurrence.kind == Finding::Kind::LatchRead) finding.latch = latch_read_by(machine, data.a);
    for (const Side side : both_sides) {
      set_access(*finding.at(side), *context_.headers[side], data[side]);
      if (!has_values) finding.at(side)->value.reset();
    }
    return finding;
  };
  const auto follows = [&] {
    context_.pass_over();
    if (occurrence.kind != Finding::Kind::LatchRead) return;
    occurrence.behaviour = {};
    context_.tally.add(occurrence, example);
  };

  const Signal signal = machine.signal_at(address);
  const auto likeness = context_.memory.a.compare(context_.memory.b, address, data.a.size);
  const bool is_latch = occurrence.kind == Finding::Kind::LatchRead;
  if (is_latch ? context_.shows_other_things
               : machine.role_of(address) == ChipRole::ReadsBack && signal != Signal::Latch &&
                     likeness == RunMemory::Likeness::Unknown)
    return follows();
  if (context_.has_model() && likeness != RunMemory::Likeness::Same) {
    if (is_timer_count(machine, address)) return context_.adopt(Inherited::TimerPhase);
    if (signal == Signal::Noise) return context_.adopt(Inherited::Noise);
  }
  const bool keeps_own_time = signal == Signal::Timer || signal == Signal::Noise;
  const bool same_time = (keeps_own_time ? phase.has_always_agreed() : phase.agrees()) &&
                         read_offset(pair, Side::A, machine) == read_offset(pair, Side::B, machine);
  if (same_time || (!phase.has_clocks() && phase.agrees()))
    return context_.report(occurrence, example);
  if (!holds_events(machine, address) || !has_values) {
    return !has_values || clocks_explain(pair, data) ? follows()
                                                     : context_.report(occurrence, example);
  }
  context_.is_disturbed = true;
  const Both<Sighting> values{{address, data.a.value}, {address, data.b.value}};
  if (const auto same = std::ranges::find(doubts_, values, &Doubt::values); same != doubts_.end()) {
    ++same->count;
  } else {
    doubts_.push_back(
        {occurrence,
         example(),
         values,
         {phase.time_of(Side::A, pair.steps.a), phase.time_of(Side::B, pair.steps.b)}});
  }
}

// Input comes, and a game looks at it, once a frame.
Cycle ChipReads::patience() const { return 2 * context_.phase.frame_length(); }

void ChipReads::settle(std::optional<Cycle> now) {
  for (; !doubts_.empty() &&
         (!now || *now - std::max(doubts_.front().at.a, doubts_.front().at.b) > patience());
       doubts_.pop_front()) {
    Doubt& doubt = doubts_.front();
    const auto also_read = [&](Side side) {
      const auto seen = last_seen_[side].find(doubt.values[other(side)]);
      return seen != last_seen_[side].end() && seen->second >= doubt.at[other(side)] - patience();
    };
    if (also_read(Side::A) && also_read(Side::B)) {
      context_.consequences += doubt.count;
      if (doubt.occurrence.kind != Finding::Kind::LatchRead) continue;
      doubt.occurrence.behaviour = {};
    }
    for (std::uint64_t time = 0; time < doubt.count; ++time)
      context_.tally.add(doubt.occurrence, [&] { return doubt.example; });
  }
}

}  // namespace latchtrace::exact
