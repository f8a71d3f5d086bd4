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

}  // namespace

bool Walker::ends_meet(const Context& context) const {
  const Both<RunState>& runs = alignment_.runs;
  return context.is_handler || (!runs.a.was_cut() && stop_reason(runs.a) == stop_reason(runs.b));
}

// Long after the outputs have differed, only a crash is still worth the search.
std::uint64_t Walker::patience(const Context& context) const {
  const std::optional<std::uint64_t> watched = alignment_.options.watched_frame;
  const bool one_crashes = std::ranges::any_of(both_sides, [&](Side side) {
    return stop_reason(alignment_.runs[side]) == StopReason::Crash;
  });
  return watched && !one_crashes &&
                 context.at.a.frame_number() > *watched + frames_to_a_telling_halt
             ? most_effort
             : no_limit;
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
  const Site& a = context.at.a.site();
  const bool are_twins = alignment_.options.same_program
                             ? a.pc == context.at.b.site().pc
                             : a.has_twin && a.partner == &context.at.b.site();
  if (are_twins && context.at.a.at_work() && context.at.b.at_work()) {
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
  const std::optional<Gap> gap = find_rejoin(alignment_, context.at, divergence.comparison,
                                             ends_meet(context), patience(context));
  // A branch around code that only one build has is part of that code.
  for (const Side side : both_sides) {
    if (gap && !divergence.branch[other(side)] && (*gap)[other(side)] == 0 &&
        context.at[side].site().partner == nullptr) {
      learn_gap(context, *gap);
      return Next::GoOn;
    }
  }
  const Taint reason = note_divergence(divergence);
  if (!gap) return give_up(context, reason);
  pass_gap(context, *gap, reason);
  return Next::GoOn;
}

// Enters the comparison as a candidate, and returns the reason for what only one run does after it.
Taint Walker::note_divergence(const BranchDivergence& divergence) {
  const bool ignored = std::ranges::any_of(both_sides, [&](Side side) {
    const Address pc = divergence.comparison[side].pc();
    return alignment_.runs[side].code.is_ignored({pc, pc});
  });
  Taint taint = ignored ? Taint::Ignored : divergence.taint;
  if (!has(taint, Taint::Ignored) && !has(taint, Taint::Timing) &&
      !alignment_.taints.has_cause(taint)) {
    const auto branch = [&](Side side) {
      return divergence.branch[side] ? divergence.branch[side] : divergence.comparison[side];
    };
    const Taint decision = alignment_.suspect(
        divergence.link->taint, {Suspect::Kind::Decision, {branch(Side::A), branch(Side::B)}});
    taint = alignment_.taints.join(taint, decision);
  }
  if (has_suspects(taint)) {
    alignment_.candidates.add({.kind = Finding::Kind::Comparison,
                               .at = divergence.comparison,
                               .order = divergence.comparison.a,
                               .taint = taint,
                               .branch = divergence.branch});
  }
  return taint;
}

// The targets were taken for the same code, moved, and are not.
Taint Walker::note_jump(const RecentRows::Row& jump) {
  Taint reason = jump.taint;
  if (!has(reason, Taint::Timing) && !has(reason, Taint::Ignored) &&
      !alignment_.taints.has_cause(reason)) {
    const Suspect decision{.kind = Suspect::Kind::Decision,
                           .at = jump.at,
                           .chosen_by = static_cast<std::uint32_t>(jump.taint)};
    reason =
        alignment_.taints.join(reason, alignment_.suspect(jump.sites.a->link->place, decision));
  }
  alignment_.candidates.add(
      {.at = jump.at, .order = jump.at.a, .taint = reason, .detail = jump_apart});
  return reason;
}

Walker::Next Walker::resolve_structure(Context& context) {
  const Site& a = context.at.a.site();
  const Site& b = context.at.b.site();
  const RecentRows::Row* last = context.recent.size() != 0 ? &context.recent.back(0) : nullptr;
  const bool jumped = last != nullptr && last->is_pair() &&
                      (last->sites.a->jumps_indirectly() || last->sites.a->depth_change > 0);
  const bool both_known = (a.partner != nullptr && b.partner != nullptr) || are_named_apart(a, b);
  const bool jumped_apart =
      jumped && (last->sites.a->jumps_indirectly() ? a.partner != nullptr || b.partner != nullptr
                                                   : both_known);

  std::optional<Both<std::size_t>> near;
  if (!(jumped_apart && both_known)) near = find_near_pair(alignment_, context);
  const bool lands_apart =
      jumped_apart && near == Both<std::size_t>{0, 0} && last->sites.a->jumps_indirectly();
  if (near && !lands_apart) {
    learn_gap(context, {near->a, near->b});
    return Next::GoOn;
  }

  const std::optional<Gap> gap =
      find_rejoin(alignment_, context.at, {}, ends_meet(context), patience(context));
  if (jumped && gap && gap->a != 0 && gap->b != 0 &&
      (jumped_apart || last->sites.a->jumps_indirectly())) {
    pass_gap(context, *gap, note_jump(*last));
    return Next::GoOn;
  }
  if (!gap && jumped_apart) return give_up(context, note_jump(*last));
  if (!gap) return give_up(context, Taint::None);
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
  const Link* link = alignment_.links.find(context.at.a.site(), context.at.b.site());
  if (link == nullptr || link->action != Link::Action::Pair) add_pair(context);
}

void Walker::note_halt(Both<Moment> at, std::string_view detail, Side subject, Taint taint) {
  alignment_.candidates.add({.at = at,
                             .order = at.a,
                             .taint = taint,
                             .halts = detail != never_meet,
                             .hangs = detail == hangs,
                             .detail = detail,
                             .subject = subject});
}

// The runs never meet again. That is no finding if one recording ends before they could.
Walker::Next Walker::give_up(Context& context, Taint reason) {
  if (patience(context) != no_limit) return Next::Stop;
  std::string_view detail = never_meet;
  Side subject = Side::A;
  bool runs_out = false;
  for (const Side side : both_sides) {
    const RunState& run = alignment_.runs[side];
    const Cursor& at = context.at[side];
    const Cycle length = run.trace.summary().cycles;
    const bool ends_soon =
        length - at.cycle() < std::min<Cycle>(run.machine.frame_clocks(), length / 8);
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
  if (const RecentRows::Row* last = context.recent.last_of(subject);
      last != nullptr && reason == Taint::None)
    reason = last->taint;
  if (!has_suspects(reason) || detail != never_meet)
    note_halt(last_moments(context), detail, subject, reason);
  return Next::Stop;
}

Walker::Next Walker::wait_out(const Wait& wait, Context& context,
                              const BranchDivergence& divergence) {
  const Side side = wait.side;
  const Both<Moment> start = context.moments();
  const Cycle began = context.at[side].cycle();
  spin(wait, context, values_);
  const Both<Cycle> now{context.at.a.cycle(), context.at.b.cycle()};
  // A wait that only timing prolongs takes up what other things cost, and is no reason itself.
  Taint reason = divergence.taint;
  if (alignment_.taints.has_cause(reason)) {
    reason = note_divergence(divergence);
    alignment_.delay(reason, start.a.frame(), side == Side::B ? now.b - began : began - now.a);
  }
  if (context.is_handler) return Next::GoOn;
  if (!context.at[side].at_end()) {
    handlers_.note_wait_ended(now);
    return Next::GoOn;
  }
  constexpr Cycle frames_of_hang = 3;
  const Cycle lag = side == Side::B ? handlers_.frame_lag() : -handlers_.frame_lag();
  const Cycle overdue = now[side] - std::max(began, now[other(side)] + lag);
  if (!wait.only_counts &&
      overdue > frames_of_hang * alignment_.runs[side].machine.frame_clocks()) {
    if (reason == Taint::None) reason = note_divergence(divergence);
    note_halt(start, hangs, side, reason);
    summary_.parted_for_good = true;
  }
  return Next::Stop;
}

}  // namespace latchtrace::match
