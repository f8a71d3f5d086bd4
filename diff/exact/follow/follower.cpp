#include "diff/exact/follow/follower.hpp"

#include <fmt/core.h>

#include "diff/describe.hpp"
#include "diff/exact/exact.hpp"
#include "diff/exact/follow/clock_judge.hpp"
#include "diff/exact/follow/interrupt_judge.hpp"
#include "diff/exact/follow/untraced_code.hpp"
#include "diff/exact/follow/values.hpp"
#include "diff/exact/log_clocks.hpp"
#include "isa/mos6510_opcodes.hpp"
#include "machines/c64/description.hpp"
#include "models/c64/system/start_up.hpp"
#include "models/mos6510/core.hpp"
#include "recorder/rerecord.hpp"

namespace latchtrace::exact {

namespace {

// A wrong phase for the timer can mislead the votes, if the program changes its period.
constexpr int most_passes = 3;

// The entry pushes three bytes, and the KERNAL three more before it calls a handler.
constexpr std::uint8_t deepest_entry = 6;

struct FollowPlan {
  const Trace& program;
  const Trace& log;
  const std::vector<std::string>& roms;
  Moment entry;  // in the log
  Address entry_pc;
  Moment from;
  const Progress& progress;
  std::optional<Beam> beam;
  LaunchChanges changes;
  std::uint32_t timer_has_run = 0;
  bool gives_up_early = false;  // once it is clear that something differs
};

struct Followed {
  KindTally tally;
  std::uint32_t likeliest_timer = 0;
  std::uint64_t model_instructions = 0;
  Both<std::uint64_t> log_instructions{};  // at the entry and at the end
  bool has_untimed_gaps = false;
};

class Follower {
 public:
  Follower(const FollowPlan& plan, Launch launched, KindTally tally)
      : plan_(plan),
        tally_(std::move(tally)),
        // A cartridge's code is copied to anywhere.
        loaded_(launched.symbols.segments().size() == 1 ? launched.symbols.segments()
                                                        : std::vector<Segment>()),
        model_(std::move(launched), plan.program.header()),
        inheritance_(model_.machine(), loaded_),
        timer_(model_.machine(), plan.timer_has_run),
        context_{plan.log.header(),
                 plan.program.header().input,
                 model_,
                 inheritance_,
                 timer_,
                 tally_,
                 std::ranges::any_of(plan.program.header().firmware, &Firmware::chosen_by_user)},
        clock_(context_),
        interrupts_(context_),
        untraced_(context_, plan.log),
        frames_(plan.log),
        log_(&frames_, {frames_.get(plan.entry.frame()), plan.entry.step()}, false),
        origin_(model_.entry() - log_.at().cycle()),
        stamps_late_(has_late_stamps(plan.log.header())) {}

  Followed run() {
    const std::uint64_t first = log_.at().instruction();
    std::uint64_t followed = 0;
    const Frame* entered = nullptr;
    for (; !log_.ended() && is_within_limits() && follow_instruction(); ++followed) {
      if (std::exchange(entered, log_.at().frame.get()) != log_.at().frame.get())
        plan_.progress.advance(entered->number, plan_.log.summary().frames);
    }
    if (plan_.timer_has_run != 0) tally_.adopt(Inherited::TimerPhase);
    return {std::move(tally_),
            timer_.likeliest(),
            model_.instructions(),
            {first, first + followed},
            untraced_.has_untimed()};
  }

 private:
  [[nodiscard]] bool is_within_limits() const {
    // A wrong phase for the timer makes a few differences in each frame.
    constexpr std::uint64_t hopeless = 100;
    if (plan_.gives_up_early && tally_.count() > hopeless) return false;
    const Summary& summary = plan_.program.summary();
    if (summary.stop.reason == StopReason::Until)
      return model_.instructions() < summary.instructions;
    return summary.stop.reason != StopReason::Frames || model_.frame() < summary.frames;
  }

  // False if the model cannot go on.
  bool follow_instruction() {
    c64::C64& machine = model_.machine();
    context_.logged = log_.at();
    const HeldStep& logged = context_.logged;
    tally_.set_open(!plan_.from || !(logged.moment() < plan_.from));
    const bool was_on_time = machine.now() == origin_ + logged.cycle();
    lend_code(context_);
    model_.set_state(logged.step().pc, mos6510_row(logged.before()));
    // A trap that serves a file leaves the log's KERNAL behind.
    if (!model_.step() || model_.last().step.pc != logged.step().pc) return false;
    context_.ran = model_.last();
    if (context_.ran.step.stall != 0) clock_.note_stall();
    log_.advance();
    if (log_.ended()) return true;

    const Cycle next_start = origin_ + log_.at().cycle();
    const bool in_gap =
        log_.passed_gap() && (machine.pc() != log_.at().step().pc || machine.now() != next_start);
    const bool leaves = !untraced_.is_traced(machine.pc());
    // After a return, an importer cannot tell that the next line does not follow.
    const bool may_skip = in_gap || (context_.has_gaps && machine.pc() != log_.at().step().pc);
    if (log_.passed_interrupt() || (may_skip && !leaves && hides_interrupt())) {
      follow_interrupt(was_on_time, next_start);
    } else if (leaves || in_gap) {
      judge_values(context_, std::nullopt, was_on_time);
      pass_untraced(next_start, was_on_time, !leaves);
    } else {
      const c64::InterruptOutlook outlook = machine.interrupt_outlook();
      const bool on_time = judge_length(was_on_time, next_start, false);
      judge_values(context_, mos6510_row(log_.at().before()), on_time);
      interrupts_.note_none(outlook, on_time);
      if (machine.pc() != log_.at().step().pc)
        judge_flow(context_, context_.ran, machine.pc(), log_.at().step().pc);
    }
    if (machine.now() != next_start) model_.move_clock(next_start);
    return true;
  }

  // A log of a range shows only a gap where the handler begins outside it.
  [[nodiscard]] bool hides_interrupt() const {
    c64::C64& machine = model_.machine();
    const std::uint8_t pushed =
        context_.ran.after[mos6510_register::Sp] - log_.at().before()[mos6510_register::Sp];
    return pushed == 0 ? machine.pc() == log_.at().step().pc : pushed <= deepest_entry;
  }

  void follow_interrupt(bool was_on_time, Cycle next_start) {
    c64::C64& machine = model_.machine();
    const c64::InterruptOutlook outlook = machine.interrupt_outlook();
    std::optional<Mos6510Row> after;
    if (log_.passed_interrupt() && !log_.passed_gap()) {
      // The entry sets I, and the log may not show it before that.
      after = mos6510_row(context_.logged.frame->after(context_.logged.index));
      std::uint32_t& status = (*after)[mos6510_register::Status];
      status ^= (status ^ context_.ran.after[mos6510_register::Status]) & mos6510::InterruptBit;
      model_.set_state(machine.pc(), *after);
    }
    const Address handler = log_.at().step().pc;
    const bool wants_nmi =
        vector_at(mos6510::nmi_vector) == handler && vector_at(mos6510::irq_vector) != handler;
    model_.enter_interrupt();
    const ModelStep entry = model_.last();
    const c64::InterruptOutlook entered = machine.interrupt_outlook();
    if (wants_nmi) model_.set_state(handler, entry.after);

    const bool leaves = machine.pc() != handler && !untraced_.is_traced(machine.pc()) &&
                        (context_.has_gaps ||
                         inheritance_.state_of(mos6510::irq_vector) == Inheritance::State::Set);
    const bool on_time = leaves ? was_on_time : judge_length(was_on_time, next_start, true);
    judge_values(context_, after, on_time);
    note_writes(context_, entry, after ? Inheritance::State::Set : Inheritance::State::Untraced);
    interrupts_.note_taken(outlook, entered, context_.ran.step.stall + entry.step.stall, on_time);
    if (leaves) return pass_untraced(next_start, was_on_time, false);
    if (machine.pc() != handler) judge_flow(context_, entry, machine.pc(), handler);
  }

  [[nodiscard]] Address vector_at(Address address) const {
    return model_.machine().peek(address) | (model_.machine().peek(address + 1) << 8U);
  }

  void pass_untraced(Cycle next_start, bool was_on_time, bool anywhere) {
    untraced_.run_to(log_.at(), next_start, was_on_time && !stamps_late_, anywhere);
    const bool is_early = model_.machine().now() < next_start;
    if (is_early) model_.move_clock(next_start);
    interrupts_.note_gap(is_early && model_.machine().interrupt_outlook().sources != 0);
  }

  // Returns whether the model has been on time throughout the instruction.
  bool judge_length(bool was_on_time, Cycle next_start, bool with_interrupt) {
    c64::C64& machine = model_.machine();
    if (stamps_late_ && machine.now() < next_start) machine.wait_for_bus();
    if (!was_on_time || machine.now() == next_start) return was_on_time;
    StepStream later = log_;
    later.advance();
    clock_.judge(
        {.in_model = machine.now() - context_.ran.start,
         .in_log = next_start - context_.ran.start,
         .stall = context_.ran.step.stall + (with_interrupt ? model_.last().step.stall : 0),
         .next_in_log = later.at().cycle() - log_.at().cycle(),
         .with_interrupt = with_interrupt});
    return false;
  }

  const FollowPlan& plan_;
  KindTally tally_;
  std::vector<Segment> loaded_;
  LentModel model_;
  Inheritance inheritance_;
  TimerPhase timer_;
  FollowContext context_;
  ClockJudge clock_;
  InterruptJudge interrupts_;
  UntracedCode untraced_;
  FrameSource frames_;
  StepStream log_;
  Cycle origin_;  // of the log's clock, on the model's
  bool stamps_late_;
};

bool shows_enough(const Header& log) {
  constexpr std::uint32_t all_registers = (1U << mos6510_register::Count) - 1;
  constexpr std::uint32_t all_flags = 0xff & ~(mos6510::BreakBit | mos6510::UnusedBit);
  const Coverage& shown = log.coverage;
  return log.machine->family == Family::C64 && shown.cycles && shown.code &&
         (shown.registers & all_registers) == all_registers &&
         (shown.status_bits & all_flags) == all_flags;
}

// The program's first instruction of its own. Where BASIC has to start it, the run begins earlier.
std::optional<Step> first_own_step(const Trace& program) {
  constexpr Address firmware_in_ram = 0x100;  // BASIC reads its text with code in the zero page
  const auto is_firmware = [&](Address pc) {
    return pc < firmware_in_ram || program.machine().is_rom_address(pc);
  };
  const bool is_booted = !program.header().firmware.empty() && is_firmware(program.header().entry);
  FrameSource frames(program);
  for (StepStream at(&frames, {frames.get(0)}, false); !at.ended(); at.advance()) {
    if (!is_booted || !is_firmware(at.at().step().pc)) return at.at().step();
  }
  return std::nullopt;
}

std::optional<HeldStep> find_entry(const Trace& program, const Trace& log) {
  const std::optional<Step> first = first_own_step(program);
  if (!first) return std::nullopt;
  FrameSource frames(log);
  for (StepStream at(&frames, {frames.get(0)}, false); !at.ended(); at.advance()) {
    if (at.at().step().pc == first->pc && at.at().step().code == first->code) return at.at();
  }
  return std::nullopt;
}

Launch launch_at_entry(const FollowPlan& plan) {
  Launch launched = launch_again(plan.program, plan.roms, Start::AtEntry, plan.changes);
  auto& machine = dynamic_cast<c64::C64&>(*launched.model);
  Frame passed;
  for (std::uint64_t frames = plan.program.summary().frames;
       frames > 0 && machine.run({.pc = plan.entry_pc}) == Halt::FrameEnd; --frames)
    machine.take_frame(passed);
  const Machine& kind = plan.program.machine();
  const Beam own = kind.beam({}, machine.now() % kind.frame_clocks());
  c64::enter_program(machine, kind, machine.cpu_registers(), plan.beam.value_or(own),
                     plan.timer_has_run);
  return launched;
}

Followed follow_once(FollowPlan& plan, const KindTally& tally) {
  try {
    return Follower(plan, launch_at_entry(plan), tally).run();
  } catch (const c64::FirmwareNeeded&) {
    const bool may_load = !plan.program.header().settings.contains("firmware") &&
                          plan.changes.settings.emplace("firmware", "open-roms").second;
    if (!may_load) throw;
  }
  return Follower(plan, launch_at_entry(plan), tally).run();
}

Followed follow_in_phase(FollowPlan& plan, const KindTally& tally) {
  Followed followed = follow_once(plan, tally);
  for (int pass = 1; pass < most_passes && followed.likeliest_timer != plan.timer_has_run; ++pass) {
    plan.timer_has_run = followed.likeliest_timer;
    followed = follow_once(plan, tally);
  }
  return followed;
}

// A log does not say whether its C64 has the older chips or the C64C's. It has the other kind if
// nothing differs then.
Followed follow_with_its_chips(FollowPlan plan, const KindTally& tally, DiffResult& result) {
  Followed followed = follow_in_phase(plan, tally);
  plan.changes.machine = with_other_chips(plan.program.machine());
  if (followed.tally.is_empty() || plan.changes.machine == nullptr ||
      !plan.program.header().settings.contains("machine"))
    return followed;
  plan.gives_up_early = true;
  Followed other = follow_in_phase(plan, tally);
  if (!other.tally.is_empty()) return followed;
  result.notes.push_back(
      fmt::format("the log shows the chips of a {}", plan.changes.machine->name));
  return other;
}

// The model ran what the log ran, so the log tells of both.
void describe_from_log(const Trace& log, Side model_side, DiffResult& result) {
  std::vector<Finding*> findings;
  for (Finding& site : result.sites) findings.push_back(&site);
  for (DifferenceKind& kind : result.kinds) findings.push_back(&kind.first);
  std::vector<Point*> points;
  points.reserve(findings.size());
  for (Finding* finding : findings) points.push_back(&*finding->b);
  count_occurrences(log, points);
  if (!result.sites.empty()) {
    Finding& first = result.sites.front();
    first.context = context_of({.a = first.b, .b = first.b}, log, log, {});
  }
  for (Finding* finding : findings) {
    finding->a->occurrence = finding->b->occurrence;
    if (model_side == Side::B) std::swap(finding->a, finding->b);
  }
}

}  // namespace

bool follow_log(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
                DiffResult& result) {
  const Side log_side = is_foreign(*traces.a) ? Side::A : Side::B;
  const Side model_side = other(log_side);
  const Trace& log = *traces[log_side];
  const Trace& program = *traces[model_side];
  if (!shows_enough(log.header()) || program.machine().lines != log.machine().lines ||
      !can_run_again(program, options.roms[model_side]))
    return false;
  const std::optional<HeldStep> entry = find_entry(program, log);
  if (!entry) return false;

  FollowPlan plan{.program = program,
                  .log = log,
                  .roms = options.roms[model_side],
                  .entry = entry->moment(),
                  .entry_pc = entry->step().pc,
                  .from = scope.from[log_side],
                  .progress = options.progress};
  if (log.header().coverage.beam)
    plan.beam = log.machine().beam(entry->frame->timing, entry->step().offset);
  Followed followed = follow_with_its_chips(plan, KindTally(options, scope), result);

  if (!followed.tally.is_empty()) result.verdict = Verdict::Equivalent;
  followed.tally.finish(result);
  describe_from_log(log, model_side, result);
  Both<std::uint64_t> compared{};
  Both<std::uint64_t> skipped{};
  compared[model_side] = followed.model_instructions;
  compared[log_side] = followed.log_instructions.b - followed.log_instructions.a;
  skipped[log_side] = followed.log_instructions.a;
  result.compared_a = compared.a;
  result.compared_b = compared.b;
  result.maps.anchors = {{skipped.a, skipped.b}};
  if (followed.has_untimed_gaps) {
    result.notes.push_back(
        fmt::format("the time spent outside the traced range was not compared{}",
                    std::ranges::any_of(program.header().firmware, &Firmware::chosen_by_user)
                        ? ""
                        : "; give the emulator's ROMs with --rom"));
  }
  return true;
}

}  // namespace latchtrace::exact
