#include "diff/exact/rejoin/rejoiner.hpp"

#include <fmt/core.h>

#include "analysis/decode_cache.hpp"
#include "diff/exact/behaviours.hpp"
#include "diff/exact/rejoin/pair_timing.hpp"
#include "diff/exact/rejoin/pair_values.hpp"

namespace latchtrace::exact {

namespace {

// About a second of either machine. A run that has not come back by then has gone its own way.
constexpr std::uint64_t longest_detour = 1U << 19U;  // instructions

class Rejoiner {
 public:
  Rejoiner(Both<const Header*> headers, Both<StepStream> streams, KindTally& tally)
      : comparer_(headers),
        streams_(std::move(streams)),
        context_{headers,
                 *headers.a->machine,
                 comparer_,
                 tally,
                 Phase(headers, {streams_.a.at(), streams_.b.at()}),
                 {RunMemory(*headers.a->machine, comparer_.common(), 1),
                  RunMemory(*headers.a->machine, comparer_.common(), 2)}},
        chips_(context_),
        timing_(context_),
        decoded_(context_.machine.cpu.id),
        overlooked_(comparer_.differing_registers({streams_.a.at(), streams_.b.at()})),
        first_stack_{stack_of(streams_.a.at()), stack_of(streams_.b.at())} {
    context_.is_disturbed = !context_.phase.has_always_agreed();
  }

  void run(const Progress& progress, std::uint64_t frames, DiffResult& result) {
    const Both<HeldStep> start{streams_.a.at(), streams_.b.at()};
    if (!context_.phase.agrees() && context_.phase.has_clocks()) {
      result.other_starts = {context_.phase.beam_at(Side::A, start.a, 0).value_or(Beam{}),
                             context_.phase.beam_at(Side::B, start.b, 0).value_or(Beam{})};
    }
    const Frame* entered = nullptr;
    bool joined = true;
    while (joined && !streams_.a.ended() && !streams_.b.ended()) {
      if (std::exchange(entered, streams_.a.at().frame.get()) != streams_.a.at().frame.get())
        progress.advance(entered->number, frames);
      joined = compare_pair();
    }
    chips_.settle(std::nullopt);
    if (const std::optional<Finding>& first = timing_.first_by_phase();
        first && result.other_starts) {
      context_.report(
          {{"the runs begin at other beam positions"}, Finding::Kind::Timing, first->a->pc},
          [&] { return *first; });
    }
    if (context_.consequences != 0 || !context_.tally.is_empty() || result.other_starts || !joined)
      result.verdict = Verdict::Equivalent;
    result.compared_a = streams_.a.at().instruction() - start.a.instruction();
    result.compared_b = streams_.b.at().instruction() - start.b.instruction();
    add_notes(joined, result);
  }

  [[nodiscard]] const std::string& overlooked() const { return overlooked_; }

 private:
  void add_notes(bool joined, DiffResult& result) const {
    if (!joined) {
      result.complete = false;
      result.notes.push_back(fmt::format(
          "the runs never meet again after frame {} of {}, so the rest was not compared",
          streams_.a.at().frame->number, result.name_a));
    }
    if (context_.has_model() && !context_.phase.has_clocks() && context_.consequences != 0) {
      result.notes.emplace_back(
          "the log has no clock, so waits and interrupts were allowed to differ");
    } else if (context_.consequences != 0) {
      result.notes.push_back(
          fmt::format("differences that only follow from an earlier one, or from the start: {}",
                      context_.consequences));
    }
    if (left_out_ != 0) {
      result.notes.push_back(
          fmt::format("{} instructions that a log leaves out were not compared", left_out_));
    }
  }

  // The 68000's stacks lie wherever the system put them.
  [[nodiscard]] std::uint32_t stack_of(const HeldStep& step) const {
    const CpuLayout& cpu = context_.machine.cpu;
    const bool tells_depth =
        cpu.stack_base != 0 && (comparer_.common().registers >> cpu.stack_pointer & 1U) != 0;
    return tells_depth ? step.before()[cpu.stack_pointer] : 0;
  }

  isa::Instruction instruction_of(const HeldStep& step) {
    return comparer_.common().code ? decoded_.of(*step.frame, step.step()) : isa::Instruction{};
  }

  // False if the runs have parted for good.
  bool compare_pair() {
    StepPair pair{.steps = {streams_.a.at(), streams_.b.at()}};
    pair.instruction = instruction_of(pair.steps.a);
    context_.phase.follow(pair.steps);
    const std::uint64_t passed = advance_together(streams_);
    left_out_ += passed;
    const bool ended = streams_.a.ended() || streams_.b.ended();
    const bool has_gap = streams_.a.passed_gap() || streams_.b.passed_gap() || passed != 0;
    for (const Side side : both_sides) {
      pair.reach[side] = context_.memory[side].reach_of(pair.steps[side], pair.instruction);
      if (context_.phase.has_clocks())
        pair.lengths[side] = streams_[side].at().cycle() - pair.steps[side].cycle();
    }
    // Of a log, only what the next line shows is sure, and an interrupt's entry changes the status.
    const bool interrupted = streams_.a.passed_interrupt() || streams_.b.passed_interrupt();
    const bool is_plain = pair.instruction.flow == isa::Flow::Next &&
                          pair.instruction.action != isa::Action::SetFlags &&
                          pair.instruction.destination.base != context_.machine.cpu.status;
    if (!ended && !has_gap && (!interrupted || (is_plain && comparer_.common().code))) {
      pair.after = {pair.steps.a.frame->after(pair.steps.a.index),
                    pair.steps.b.frame->after(pair.steps.b.index)};
    }
    pair.same_inputs = have_same_inputs(context_, pair);
    const bool was_disturbed = context_.is_disturbed;
    const bool values_agree = judge_pair_values(context_, chips_, pair);
    keep_stores(pair, values_agree);
    if (ended) return true;

    const bool same_interrupts = timing_.judge(pair, streams_, values_agree);
    if (has_gap && (context_.is_disturbed || context_.has_model())) {
      for (const Side side : both_sides) context_.memory[side].forget();
    }
    chips_.settle(std::min(context_.phase.time_of(Side::A, pair.steps.a),
                           context_.phase.time_of(Side::B, pair.steps.b)));
    if (streams_.a.at().step().pc == streams_.b.at().step().pc) return true;
    if (same_interrupts) judge_parting(pair, was_disturbed || context_.is_disturbed, has_gap);
    if (rejoin()) return true;
    // What was adopted or allowed must not pass two runs that have nothing more in common.
    if (context_.tally.is_empty() && !reached_end_) report_parting(pair, "the runs part for good");
    return false;
  }

  void keep_stores(const StepPair& pair, bool values_agree) {
    const bool in_step = !context_.is_disturbed ||
                         (values_agree && pair.same_inputs && !pair.reach.a.reads[0].is_used);
    const Reach::Operand& read = pair.reach.a.reads[0];
    const isa::Operand& loaded = pair.instruction.destination;
    const bool shows_read = values_agree && pair.after && read.address &&
                            read.address == pair.reach.b.reads[0].address &&
                            pair.instruction.action == isa::Action::Move &&
                            loaded.kind == isa::Operand::Kind::Register &&
                            loaded.base != context_.machine.cpu.status &&
                            (comparer_.common().registers >> loaded.base & 1U) != 0 &&
                            !context_.machine.chip_addresses.contains(*read.address);
    for (const Side side : both_sides) {
      RunMemory& memory = context_.memory[side];
      if (shows_read)
        memory.confirm(*read.address, pair.reach.a.size, (*pair.after)[side][loaded.base]);
      memory.store(pair.steps[side], pair.instruction, pair.reach[side], in_step);
    }
    // The 6510's first two pages hold variables and the stack.
    constexpr Address first_shown = 0x200;
    const Reach::Operand& write = pair.reach.a.write;
    if (!pair.same_inputs && write.is_used && !write.is_stack &&
        write.address.value_or(first_shown) >= first_shown)
      context_.shows_other_things = true;
  }

  void judge_parting(const StepPair& pair, bool is_disturbed, bool has_gap) {
    const isa::Instruction& instruction = pair.instruction;
    const bool is_decided_in_sight =
        instruction.flow == isa::Flow::Branch && !has_gap && !streams_.a.passed_interrupt();
    if (!pair.same_inputs || (is_disturbed && !is_decided_in_sight)) return context_.pass_over();
    const bool enters_firmware = std::ranges::any_of(both_sides, [&](Side side) {
      return context_.machine.is_rom_address(streams_[side].at().step().pc);
    });
    if (enters_firmware && context_.has_model()) return context_.adopt(Inherited::Firmware);
    report_parting(
        pair, instruction_name(context_.machine.cpu.id, instruction, pair.steps.a.step().code) +
                  " leads elsewhere");
  }

  void report_parting(const StepPair& pair, std::string name) {
    const Finding finding = comparer_.parting(pair.steps, streams_);
    context_.report({{std::move(name)}, finding.kind, finding.a->pc}, [&] {
      Finding example = finding;
      example.detail.clear();
      return example;
    });
  }

  // Moves both to the nearest instruction that they have in common.
  bool rejoin() {
    context_.is_disturbed = true;
    context_.phase.note_other_course();
    Both<StepStream> ahead = streams_;
    Both<std::unordered_map<std::uint64_t, std::uint64_t>> first_seen;
    std::optional<Both<std::uint64_t>> best;
    for (std::uint64_t steps = 0; steps < (best ? best->a + best->b : longest_detour); ++steps) {
      if (ahead.a.ended() && ahead.b.ended()) break;
      for (const Side side : both_sides) {
        if (ahead[side].ended()) continue;
        const HeldStep& at = ahead[side].at();
        const auto depth = static_cast<std::uint8_t>(stack_of(at) - first_stack_[side]);
        const std::uint64_t place = (std::uint64_t{at.step().pc} << 8U) | depth;
        first_seen[side].try_emplace(place, steps);
        const auto met = first_seen[other(side)].find(place);
        if (met != first_seen[other(side)].end() &&
            (!best || steps + met->second < best->a + best->b)) {
          best.emplace();
          (*best)[side] = steps;
          (*best)[other(side)] = met->second;
        }
        ahead[side].advance();
      }
    }
    reached_end_ = ahead.a.ended() || ahead.b.ended();
    if (!best) return false;
    for (const Side side : both_sides) {
      for (std::uint64_t left = (*best)[side]; left > 0; --left) pass_unpaired(side);
    }
    return true;
  }

  void pass_unpaired(Side side) {
    const HeldStep step = streams_[side].at();
    const isa::Instruction instruction = instruction_of(step);
    RunMemory& memory = context_.memory[side];
    const Reach reach = memory.reach_of(step, instruction);
    if (const auto read = chips_.read_by(step, instruction, reach)) chips_.note(side, step, *read);
    memory.store(step, instruction, reach, false);
    streams_[side].advance();
    if (streams_[side].passed_gap()) memory.forget();
    timing_.note_unpaired(side, streams_[side]);
  }

  StepComparer comparer_;
  Both<StepStream> streams_;
  RejoinContext context_;
  ChipReads chips_;
  PairTiming timing_;
  DecodedInstructions decoded_;
  std::string overlooked_;
  Both<std::uint32_t> first_stack_;
  std::uint64_t left_out_ = 0;  // steps of one run that fell in the other's gaps
  bool reached_end_ = false;    // in the search for a common instruction
};

}  // namespace

std::string rejoin_runs(Both<const Trace*> traces, Both<Moment> start, const DiffOptions& options,
                        const Scope& scope, DiffResult& result) {
  Both<FrameSource> frames{FrameSource(*traces.a, chunk_with_frame(*traces.a, start.a.frame())),
                           FrameSource(*traces.b, chunk_with_frame(*traces.b, start.b.frame()))};
  const auto stream = [&](Side side) {
    return StepStream(&frames[side], {frames[side].get(start[side].frame()), start[side].step()},
                      false);
  };
  Both<StepStream> streams{stream(Side::A), stream(Side::B)};
  if (streams.a.ended() || streams.b.ended()) return {};
  result.maps.anchors = {{streams.a.at().instruction(), streams.b.at().instruction()}};
  KindTally tally(options, scope);
  Rejoiner rejoiner({&traces.a->header(), &traces.b->header()}, std::move(streams), tally);
  rejoiner.run(options.progress, traces.a->summary().frames, result);
  tally.finish(result);
  return rejoiner.overlooked();
}

}  // namespace latchtrace::exact
