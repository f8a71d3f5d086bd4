// What the walk does when the runs are at instructions that it does not know to correspond.

#include "diff/match/similarity.hpp"
#include "diff/match/walker.hpp"

namespace latchtrace::match {

namespace {

constexpr std::string_view hangs = "{0} hangs here, while {1} goes on";
constexpr std::string_view crashes = "{0} crashes, while {1} goes on";
constexpr std::string_view exits = "{0} ends, while {1} goes on";
constexpr std::string_view never_meet = "from here on the runs have no code in common";
constexpr std::string_view jump_apart = "the two go to different code";

StopReason stop_reason(const RunState& run) { return run.trace.summary().stop.reason; }

// The instruction that a run is at or, at its end, its last.
Moment last_moment(const Context& context, Side side) {
  if (!context.at[side].at_end()) return context.at[side].moment();
  const RecentRows::Row* row = context.recent.last_of(side);
  return row != nullptr ? row->at[side] : context.at[side].moment();
}

Both<Moment> last_moments(const Context& context) {
  return {last_moment(context, Side::A), last_moment(context, Side::B)};
}

// The low byte of a pointer to something that moved wraps at another time. Then one run carries
// into the high byte, or goes on to compare the low one, and the other does not.
bool only_carries(const Context& context, Gap gap) {
  constexpr std::uint64_t longest = 4;
  if ((gap.a != 0 && gap.b != 0) || gap.a + gap.b > longest) return false;
  const Side side = gap.a != 0 ? Side::A : Side::B;
  return std::ranges::all_of(path_ahead(context.at[side], gap[side]), [](const Token& token) {
    const isa::Instruction& instruction = token.site->instruction;
    const bool steps =
        (instruction.action == isa::Action::Add || instruction.action == isa::Action::Subtract) &&
        instruction.source.kind == isa::Operand::Kind::Immediate && instruction.source.value <= 1;
    const bool looks =
        instruction.action == isa::Action::Compare ||
        (instruction.action == isa::Action::Move && is_register(instruction.destination));
    return instruction.size == 1 && (steps || looks);
  });
}

// Two loops that do their storing in different ways need not make the same number of turns.
bool ends_restructured_loop(const RecentRows& recent, const BranchDivergence& divergence) {
  const auto stores = [](const Site* site) {
    return site != nullptr && site->instruction.action == isa::Action::Move &&
           is_memory(site->instruction.destination);
  };
  bool restructured = false;
  int comparisons = 0;
  for (std::size_t age = 0; age < recent.size() && comparisons < 2; ++age) {
    const auto [a, b] = recent.back(age).sites;
    comparisons += a != nullptr && a == divergence.comparison_site.a ? 1 : 0;
    restructured =
        restructured || (stores(a) && stores(b) && a->instruction.size != b->instruction.size);
  }
  return restructured && comparisons == 2;
}

}  // namespace

bool Walker::ends_meet(const Context& context) const {
  const Both<RunState>& runs = alignment_.runs;
  return context.is_handler || (!runs.a.was_cut() && stop_reason(runs.a) == stop_reason(runs.b));
}

Walker::Next Walker::resolve(Context& context) {
  if (context.at.a.at_end() && context.at.b.at_end()) {
    const bool one_crashes = (stop_reason(alignment_.runs.a) == StopReason::Crash) !=
                             (stop_reason(alignment_.runs.b) == StopReason::Crash);
    const bool cut = alignment_.runs.a.was_cut() || alignment_.runs.b.was_cut();
    return !context.is_handler && one_crashes && !cut ? give_up(context, Taint::None) : Next::Stop;
  }
  for (const Side side : both_sides) {
    const Cursor& at = context.at[side];
    const bool at_last_frame =
        at.frame_number() + 1 >= alignment_.runs[side].trace.summary().frames &&
        at.index() == at.frame().steps.size();
    if (at.at_end() && at_last_frame && alignment_.runs[side].was_cut()) return Next::Stop;
  }
  if (alignment_.options.same_program && context.at.a.at_work() && context.at.b.at_work() &&
      context.at.a.site().pc == context.at.b.site().pc) {
    add_pair(context);
    return Next::GoOn;
  }
  const std::optional<BranchDivergence> divergence = find_divergence(alignment_, context);
  if (divergence) return resolve_divergence(context, *divergence);
  const Link* link = alignment_.links.find(context.at.a.site(), context.at.b.site());
  return link != nullptr && link->skips() ? Next::GoOn : resolve_structure(context);
}

Walker::Next Walker::resolve_divergence(Context& context, const BranchDivergence& divergence) {
  if (const std::optional<Wait> wait = find_wait(context, divergence)) {
    return wait_out(*wait, context, divergence);
  }
  const std::optional<Gap> gap =
      find_rejoin(alignment_, context.at, divergence.comparison, ends_meet(context));
  // A branch around code that only one build has is part of that code.
  for (const Side side : both_sides) {
    if (gap && !divergence.branch[other(side)] && (*gap)[other(side)] == 0 &&
        context.at[side].site().partner == nullptr) {
      learn_gap(context, *gap);
      return Next::GoOn;
    }
  }
  if (gap && ends_restructured_loop(context.recent, divergence)) {
    pass_gap(context, *gap, Taint::None);
    return Next::GoOn;
  }
  const Taint reason = judge_divergence(context, divergence, gap);
  if (!gap) return give_up(context, reason);
  pass_gap(context, *gap, reason);
  return Next::GoOn;
}

// Enters the comparison as a candidate, and returns the reason for what only one run does after it.
Taint Walker::judge_divergence(const Context& context, const BranchDivergence& divergence,
                               const std::optional<Gap>& gap) {
  Taints& taints = alignment_.taints;
  Candidate candidate{.kind = Finding::Kind::Comparison,
                      .at = divergence.comparison,
                      .order = divergence.comparison.a,
                      .taint = divergence.taint,
                      .branch = divergence.branch};
  const bool ignored = std::ranges::any_of(both_sides, [&](Side side) {
    const Address pc = divergence.comparison[side].pc();
    return alignment_.runs[side].code.is_ignored({pc, pc});
  });
  if (ignored || divergence.taint == Taint::Ignored) return Taint::Ignored;
  if (divergence.taint == Taint::Timing) {
    ++summary_.timing_divergences;
    summary_.timing_gaps += gap ? std::max(gap->a, gap->b) : 0;
    if (!summary_.first_timing_divergence) summary_.first_timing_divergence = candidate;
    return Taint::Timing;
  }
  const bool may_be_pointer =
      is_suspect(divergence.taint) && !taints.is_confirmed(divergence.taint);
  if (may_be_pointer && gap && only_carries(context, *gap)) {
    candidate.stands = Stands::UnlessPointer;
  } else {
    if (!is_suspect(divergence.taint) || taints.is_harmless(divergence.taint)) {
      candidate.taint = alignment_.suspect(divergence.link->taint);
    }
    taints.confirm(candidate.taint);
  }
  alignment_.candidates.add(candidate);
  return candidate.taint;
}

Walker::Next Walker::resolve_structure(Context& context) {
  const Site& a = context.at.a.site();
  const Site& b = context.at.b.site();
  const RecentRows::Row* last = context.recent.size() != 0 ? &context.recent.back(0) : nullptr;
  const bool jumped = last != nullptr && last->is_pair() &&
                      (last->sites.a->jumps_indirectly() || last->sites.a->depth_change > 0);
  const bool jumped_apart =
      jumped && (last->sites.a->jumps_indirectly() ? a.partner != nullptr || b.partner != nullptr
                                                   : a.partner != nullptr && b.partner != nullptr);
  const bool both_known = a.partner != nullptr && b.partner != nullptr;
  std::optional<Both<std::size_t>> near;
  if (!(jumped_apart && both_known)) near = find_near_pair(alignment_, context);
  const bool lands_apart =
      jumped_apart && near == Both<std::size_t>{0, 0} && last->sites.a->jumps_indirectly();
  if (near && !lands_apart) {
    learn_gap(context, {near->a, near->b});
    return Next::GoOn;
  }

  const std::optional<Gap> gap = find_rejoin(alignment_, context.at, {}, ends_meet(context));
  if (jumped && gap && gap->a != 0 && gap->b != 0 &&
      (jumped_apart || last->sites.a->jumps_indirectly())) {
    const Taint reason = is_excuse(last->taint)
                             ? last->taint
                             : report_flow(last->at, jump_apart, Side::A, last->taint);
    pass_gap(context, *gap, reason);
    return Next::GoOn;
  }
  if (!gap) return give_up(context, Taint::None);
  for (const Side side : both_sides) {
    constexpr std::uint64_t last_few = 64;  // instructions that one build adds before it idles
    if (context.at[side].site().role == Site::Role::Idle && (*gap)[other(side)] > last_few) {
      pass_gap(context, *gap, report_flow(last_moments(context), hangs, side, Taint::None));
      return Next::GoOn;
    }
  }
  learn_gap(context, *gap);
  return Next::GoOn;
}

// Passes code that only one build has, and remembers the way for the next time.
void Walker::learn_gap(Context& context, Gap gap) {
  Taint reason = Taint::None;
  for (const Side side : both_sides) {
    for (std::uint64_t count = 0; count < gap[side] && !context.at[side].at_end(); ++count) {
      Site& site = context.at[side].site();
      const Link* known = alignment_.links.next_for(context.at.a.site(), context.at.b.site());
      if (context.at[side].at_work() &&
          (known == nullptr || known->action == Link::Action::Diverge)) {
        alignment_.links.add(context.at.a.site(), context.at.b.site(), Link::skip(side));
      }
      site.runs_alone = true;
      if (site.ignored) reason = Taint::Ignored;
      step_alone(side, context, reason);
    }
  }
  pass_gap(context, {0, 0}, reason);
}

void Walker::pass_gap(Context& context, Gap gap, Taint reason) {
  for (const Side side : both_sides) {
    for (std::uint64_t count = 0; count < gap[side]; ++count) step_alone(side, context, reason);
  }
  if (reason != Taint::None) context.forget_equal_registers();
  if (context.at.a.at_end() || context.at.b.at_end()) return;
  if (!alignment_.links.are_paired(context.at.a.site(), context.at.b.site())) add_pair(context);
}

Taint Walker::report_flow(Both<Moment> at, std::string_view detail, Side subject, Taint taint) {
  if (!alignment_.taints.is_confirmed(taint)) {
    taint = alignment_.taints.add(taint);
    alignment_.taints.confirm(taint);
  }
  alignment_.candidates.add(
      {.at = at, .order = at.a, .taint = taint, .detail = detail, .subject = subject});
  return taint;
}

// The runs never meet again. That is no finding if one recording ends before they could.
Walker::Next Walker::give_up(Context& context, Taint reason) {
  std::string_view detail = never_meet;
  Side subject = Side::A;
  bool runs_out = false;
  for (const Side side : both_sides) {
    const RunState& run = alignment_.runs[side];
    const Cursor& at = context.at[side];
    const Cycle length = run.trace.summary().cycles;
    const bool ends_soon = length - at.cycle() < std::min(run.frame_length(), length / 8);
    const bool stopped_by_user = stop_reason(run) == StopReason::Until &&
                                 stop_reason(alignment_.runs[other(side)]) != StopReason::Crash;
    if (run.was_cut() ? ends_soon : stopped_by_user && at.at_end()) runs_out = true;
    if (stop_reason(run) == StopReason::Crash) {
      std::tie(detail, subject) = std::pair(crashes, side);
    } else if (detail != crashes && at.site().role == Site::Role::Idle) {
      std::tie(detail, subject) = std::pair(hangs, side);
    } else if (detail == never_meet && stop_reason(run) == StopReason::Exit) {
      std::tie(detail, subject) = std::pair(exits, side);
    }
  }
  if (runs_out && detail != crashes) return Next::Stop;
  summary_.parted_for_good = true;
  // A comparison that led here says enough, unless one run has stopped altogether.
  if (reason != Taint::Ignored && (!is_suspect(reason) || detail != never_meet)) {
    report_flow(last_moments(context), detail, subject, reason);
  }
  return Next::Stop;
}

Walker::Next Walker::wait_out(const Wait& wait, Context& context,
                              const BranchDivergence& divergence) {
  const Side side = wait.side;
  const Both<Moment> start = context.moments();
  const Cycle began = context.at[side].cycle();
  spin(wait, context, values_);
  const Both<Cycle> now{context.at.a.cycle(), context.at.b.cycle()};
  if (context.is_handler) return Next::GoOn;
  if (!context.at[side].at_end()) {
    handlers_.note_wait_ended(now);
    return Next::GoOn;
  }
  constexpr Cycle frames_of_hang = 3;
  const Cycle lag = side == Side::B ? handlers_.frame_lag() : -handlers_.frame_lag();
  const Cycle overdue = now[side] - std::max(began, now[other(side)] + lag);
  if (overdue > frames_of_hang * alignment_.runs[side].frame_length()) {
    const bool decided = is_suspect(divergence.taint) || divergence.taint == Taint::None;
    report_flow(start, hangs, side,
                decided ? judge_divergence(context, divergence, {}) : Taint::None);
    summary_.parted_for_good = true;
  }
  return Next::Stop;
}

}  // namespace latchtrace::match
