#include "diff/exact/rejoin/pair_timing.hpp"

#include <cstdlib>

#include "diff/exact/behaviours.hpp"

namespace latchtrace::exact {

namespace {

// A 6510 instruction that meets no DMA.
constexpr Cycle longest_instruction = 8;

// Out of phase, one run can have a last interrupt before the program turns its source off.
constexpr unsigned unanswered_to_count = 2;

bool was_interrupted(const StepStream& stream, bool gap_counts) {
  return stream.passed_interrupt() || (gap_counts && stream.passed_gap());
}

struct NextInterrupt {
  HeldStep handler;
  unsigned instructions = 0;
};

std::optional<NextInterrupt> next_interrupt(StepStream stream, bool gap_counts, Cycle within) {
  const Cycle until = stream.at().cycle() + within;
  for (unsigned count = 1; count < within && stream.at().cycle() < until; ++count) {
    stream.advance();
    if (stream.ended()) break;
    if (was_interrupted(stream, gap_counts)) return NextInterrupt{stream.at(), count};
  }
  return std::nullopt;
}

}  // namespace

Finding PairTiming::length_finding(const StepPair& pair) const {
  Finding finding = context_.comparer.finding_at(pair.steps, Finding::Kind::Timing, {});
  for (const Side side : both_sides) finding.at(side)->outcome = takes(pair.lengths[side]);
  return finding;
}

void PairTiming::note_unpaired(Side side, const StepStream& next) {
  if (next.ended() || !was_interrupted(next, true)) return;
  last_interrupt_[side] = context_.phase.time_of(side, next.at());
  unanswered_[other(side)] = 0;
}

// Only the run on `side` is interrupted here.
void PairTiming::judge_interrupt(const StepPair& pair, const Both<StepStream>& next, Side side) {
  const Phase& phase = context_.phase;
  const Side calm = other(side);
  const Cycle now = phase.time_of(side, next[side].at());
  // The instruction under way, and a bad line, can put off an interrupt that comes at the same
  // time.
  const Cycle leeway = phase.has_always_agreed() ? 0
                                                 : phase.widest_skew() + 2 * phase.frame_length() /
                                                                             context_.machine.lines;
  if (leeway >= phase.frame_length() ||
      (leeway != 0 && last_interrupt_[calm] && now - *last_interrupt_[calm] <= leeway))
    return context_.pass_over();
  const auto later = next_interrupt(next[calm], next[side].passed_gap(), phase.frame_length());
  const Cycle apart = later ? std::abs(phase.time_of(calm, later->handler) - now) : 0;
  if (leeway != 0 && (later ? apart <= leeway : ++unanswered_[side] < unanswered_to_count))
    return context_.pass_over();

  const std::string way = side == Side::B ? "early" : "late";
  Behaviour behaviour{side == Side::B ? "an interrupt comes that the other lacks"
                                      : "an interrupt does not come"};
  if (later && later->instructions == 1) {
    behaviour = {"an interrupt comes an instruction " + way};
  } else if (later) {
    behaviour = in_cycles("an interrupt comes " + way, apart);
  }
  context_.report({behaviour, Finding::Kind::Timing, pair.steps.a.step().pc}, [&] {
    Finding finding = context_.comparer.finding_at(pair.steps, Finding::Kind::Timing, {});
    finding.at(side)->outcome = "then an interrupt";
    finding.at(calm)->outcome = "then none";
    return finding;
  });
}

void PairTiming::judge_length(const StepPair& pair, const Both<StepStream>& next) {
  const Cpu cpu = context_.machine.cpu.id;
  const std::uint32_t code = pair.steps.a.step().code;
  const Cycle extra = pair.lengths.b - pair.lengths.a;
  const Cycle longer = std::max(pair.lengths.a, pair.lengths.b);
  const auto shortest = shortest_.find(code & context_.machine.cpu.opcode_mask);
  const bool has_gap = next.a.passed_gap() || next.b.passed_gap();
  // Out of phase, DMA meets other instructions, so only a length that is free of it tells anything.
  const bool meets_no_dma = shortest != shortest_.end() &&
                            shortest->second <= longest_instruction &&
                            longer <= shortest->second + too_short_for_dma;
  if (!context_.phase.agrees() && (cpu != Cpu::Mos6510 || !meets_no_dma || has_gap)) {
    if (!first_by_phase_) first_by_phase_ = length_finding(pair);
    return context_.pass_over();
  }
  const std::string name = instruction_name(cpu, pair.instruction, code);
  Behaviour behaviour = other_length(has_gap ? untraced_code : name, extra);
  if (cpu == Cpu::Mos6510 && !has_gap &&
      (std::abs(extra) > too_short_for_dma || longer > longest_instruction)) {
    if (context_.shows_other_things || context_.tally.has(other_length(name, 1).name) ||
        context_.tally.has(other_length(name, -1).name))
      return context_.pass_over();
    behaviour = other_stall(longer > longest_sprite_stall + longest_instruction, extra);
  }
  context_.report({behaviour, Finding::Kind::Timing, pair.steps.a.step().pc},
                  [&] { return length_finding(pair); });
}

bool PairTiming::judge(const StepPair& pair, const Both<StepStream>& next, bool values_agree) {
  const bool has_gap = next.a.passed_gap() || next.b.passed_gap();
  const bool is_timed = context_.phase.has_clocks() && !(has_gap && context_.has_model());
  // Where nothing leads out of the traced range, a gap is a handler that lies outside it.
  const bool gap_counts = is_timed && pair.lengths.a != pair.lengths.b &&
                          next.a.passed_gap() != next.b.passed_gap() &&
                          pair.instruction.flow != isa::Flow::Call;
  const Both<bool> interrupted{was_interrupted(next.a, gap_counts),
                               was_interrupted(next.b, gap_counts)};
  // An importer can miss an interrupt, but then both go on in the handler.
  const bool parted = next.a.at().step().pc != next.b.at().step().pc;
  const bool is_one_sided = interrupted.a != interrupted.b && (has_gap ? gap_counts : parted);
  if (is_one_sided) judge_interrupt(pair, next, interrupted.a ? Side::A : Side::B);
  for (const Side side : both_sides) note_unpaired(side, next[side]);
  if (is_one_sided || has_gap) late_stamps_.forget();
  if (is_one_sided || !is_timed) return !is_one_sided;

  const bool is_first = !std::exchange(has_begun_, true);
  if (has_late_stamps(*context_.headers.a) != has_late_stamps(*context_.headers.b)) {
    if (is_first) context_.phase.rebase({next.a.at(), next.b.at()});
    if (has_gap || context_.is_disturbed) return true;
    const auto differs =
        pair.lengths.a != pair.lengths.b ? std::optional(length_finding(pair)) : std::nullopt;
    if (const std::optional<Finding> drift = late_stamps_.filter(differs, pair.lengths)) {
      context_.report({{"the clocks drift apart"}, Finding::Kind::Timing, drift->a->pc},
                      [&] { return *drift; });
    }
    return true;
  }
  if (pair.lengths.a != pair.lengths.b) {
    const bool same_path = next.a.at().step().pc == next.b.at().step().pc;
    // An index or a pointer that differs may cross a page.
    const bool same_work =
        pair.same_inputs && pair.reach.a.reads[0].address == pair.reach.b.reads[0].address &&
        (!context_.is_disturbed || !pair.reach.a.reads[0].is_used ||
         pair.reach.a.reads[0].address || (values_agree && context_.phase.agrees()));
    same_path&& same_work ? judge_length(pair, next) : context_.pass_over();
  }
  const auto [shortest, is_new] = shortest_.try_emplace(
      pair.steps.a.step().code & context_.machine.cpu.opcode_mask, pair.lengths.a);
  shortest->second = std::min(shortest->second, pair.lengths.a);
  return true;
}

}  // namespace latchtrace::exact
