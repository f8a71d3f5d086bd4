// The walk while the runs agree. resolve.cpp has what happens when they do not.

#include "diff/match/walker.hpp"

#include <bit>

#include "diff/match/similarity.hpp"

namespace latchtrace::match {

namespace {

// Calls come last, since whether they are twins depends on where they lead.
void pair_twins(Alignment& alignment) {
  for (const bool calls : {false, true}) {
    for (const Both<Address> twin : alignment.options.twins) {
      Site& a = alignment.runs.a.code.lying_at(twin.a);
      Site& b = alignment.runs.b.code.lying_at(twin.b);
      if (a.shape != b.shape || a.role != Site::Role::Work || (a.depth_change > 0) != calls ||
          call_the_same(alignment, a, b) == Answer::No)
        continue;
      a.partner = &b;
      b.partner = &a;
      a.has_twin = b.has_twin = true;
    }
  }
}

}  // namespace

Walker::Walker(Alignment& alignment, Values& values)
    : alignment_(alignment), values_(values), handlers_(alignment.runs) {
  Both<RunState>& runs = alignment.runs;
  alignment.links.add(runs.a.code.idle(), runs.b.code.idle(), Link::Action::Pair);
  runs.a.code.end().partner = &runs.b.code.end();
  runs.b.code.end().partner = &runs.a.code.end();
}

Context Walker::start() {
  const AlignmentOptions& options = alignment_.options;
  const auto cursor = [&](Side side) {
    RunState& run = alignment_.runs[side];
    if (options.unpacked[side]) run.load_unpacked(options.unpacked[side]);
    const Moment first = std::max(
        {options.start[side], options.unpacked[side], Moment(run.frames.first_frame(), 0)});
    return Cursor(run, first, Moment::last(), true);
  };
  Context main{.at = {cursor(Side::A), cursor(Side::B)}};
  pair_twins(alignment_);
  main.labels.fill(Taint::Moved);  // what the loader leaves in the registers
  if (!options.scope.from_is_event) return main;

  // What comes before may not align at all. An event in a handler gives the main programs no
  // common place to start from, so those are walked from the beginning.
  const auto in_main_program = [&](Side side) {
    Cursor scout = main.at[side].scout();
    while (!scout.at_end() && scout.moment() < options.scope.from[side]) scout.advance_one();
    return scout.moment().is_near(options.scope.from[side], 0);
  };
  if (!std::ranges::all_of(both_sides, in_main_program)) return main;
  for (const Side side : both_sides) {
    RunState& run = alignment_.runs[side];
    for (Cursor& at = main.at[side]; !at.at_end() && at.moment() < options.scope.from[side];) {
      step_alone(side, main, Taint::Ignored);
      for (; !run.handler_entries.empty(); run.handler_entries.pop_front()) {
        HandlerMatcher::Match match{.excused = true};
        match.handler_entries[side] = run.handler_entries.front();
        walk_handlers(match, main);
      }
    }
  }
  main.recent = {};
  return main;
}

WalkSummary Walker::walk() {
  Context main = start();
  walk(main);
  // The last handlers of the run that got further have yet to meet those of the other.
  for (const Side side : both_sides) {
    summary_.end[side] = main.at[side].moment();
    Cursor& at = main.at[side];
    const std::uint64_t last_frame =
        std::max(at.frame_number(), main.at[other(side)].frame_number()) + 1;
    while (!summary_.parted_for_good && !at.at_end() && at.frame_number() <= last_frame &&
           !alignment_.runs[other(side)].handler_entries.empty()) {
      step_alone(side, main, Taint::Timing);
      keep_house(main);
    }
    summary_.instructions[side] = at.instructions_passed();
  }
  compare_handlers(main);
  return std::move(summary_);
}

void Walker::walk(Context& context) {
  Taint lone_reason = Taint::None;
  for (;;) {
    if (!context.is_handler) {
      keep_house(context);
      if (effort_ > most_effort) return;
    }
    Link* link = alignment_.links.next_for(context.at.a.site(), context.at.b.site());
    if (link != nullptr && link->action == Link::Action::Pair) [[likely]] {
      step_pair(*link, context);
      lone_reason = Taint::None;
    } else if (link != nullptr && link->skips()) {
      // What ignored code calls is ignored with it.
      const Side side = link->action == Link::Action::SkipA ? Side::A : Side::B;
      if (context.at[side].site().ignored) lone_reason = Taint::Ignored;
      step_alone(side, context, lone_reason);
    } else if (resolve(context) == Next::Stop) {
      return;
    }
  }
}

void Walker::step_pair(Link& link, Context& context) {
  // Only the last turns of a wait correspond, and the others change nothing.
  if (link.poll_period.a != 0) {
    context.at.a.skip_turns(link.poll_period.a);
    context.at.b.skip_turns(link.poll_period.b);
  } else if (std::has_single_bit(++link.executions) && context.at.a.at_work()) {
    const std::uint8_t in_a = poll_period(context.at.a);
    const std::uint8_t in_b = in_a == 0 ? 0 : poll_period(context.at.b);
    if (in_b != 0) link.poll_period = {in_a, in_b};
  }
  const bool polled = link.reads_latch && await_latch(context);
  const Taint taint = values_.pair(link, context, polled);
  const Both<Moment> at = context.moments();
  context.recent.add({at, {&context.at.a.site(), link.b}, taint});
  context.own_code = {};
  std::array<std::uint32_t, m68000_register::Count> called_with;
  const bool calls = link.b->depth_change > 0;
  if (calls) std::ranges::copy(context.at.a.after(), called_with.begin());
  context.at.a.advance();
  context.at.b.advance();
  // The built-in system answers a call with no instruction that computes the answer.
  for (std::size_t number = 0;
       calls && context.at.a.at_work() && number < context.at.a.run().machine.cpu.stack_pointer;
       ++number) {
    if (context.at.a.before()[number] != called_with[number])
      context.labels.registers.a[number] = context.labels.registers.b[number] = Taint::Moved;
  }
  if (alignment_.watches(at.a.frame())) time_pair(link, context, at);
}

// The branches after a pair are timed with it, if they have led both runs to another pair.
void Walker::time_pair(Link& link, const Context& context, Both<Moment> at) {
  if (!alignment_.links.are_paired(context.at.a.site(), context.at.b.site())) return;
  const std::optional<Cycle> in_a = context.at.a.clocks_since(at.a);
  const std::optional<Cycle> in_b = context.at.b.clocks_since(at.b);
  if (!in_a || !in_b || in_a == in_b) return;
  alignment_.delay(alignment_.suspect(link.duration, {Suspect::Kind::Duration, at}), at.a.frame(),
                   *in_b - *in_a);
}

void Walker::step_alone(Side side, Context& context, Taint reason) {
  Cursor& at = context.at[side];
  RecentRows::Row row{.taint = values_.alone(side, context, reason)};
  row.at[side] = at.moment();
  row.sites[side] = &at.site();
  context.recent.add(row);
  if (context.at.a.frame_number() > alignment_.options.watched_frame.value_or(~std::uint64_t{0}))
    ++effort_;
  const Cycle began = at.cycle();
  at.advance();
  if (alignment_.options.watched_frame && !has(reason, Taint::Timing)) {
    const Cycle clocks =
        at.clocks_since(row.at[side])
            .value_or(row.sites[side]->role == Site::Role::Idle ? at.cycle() - began : 0);
    alignment_.delay(reason != Taint::None ? reason : context.own_code[side],
                     context.at.a.frame_number(), side == Side::B ? clocks : -clocks);
  }
  if (std::exchange(lone_frame_[side], at.frame_number()) == at.frame_number()) return;
  alignment_.shelve_old_pages();
  alignment_.options.progress.cancel.throw_if_requested();
}

// True if both runs are in a loop that waits for the latch which they are about to read.
bool Walker::await_latch(Context& context) {
  const LatchWait wait = find_latch_wait(context);
  for (std::uint64_t step = 0; step < wait.steps; ++step)
    step_alone(wait.side, context, Taint::Timing);
  return wait.both_wait;
}

Link& Walker::add_pair(const Context& context) {
  Link& link = alignment_.links.add(context.at.a.site(), context.at.b.site(), Link::Action::Pair);
  if (!context.at.a.at_work()) return link;
  link.reads_latch =
      latch_read_by(alignment_.runs.a.machine, context.at.a.data().reads[0]) != nullptr;

  return link;
}

void Walker::keep_house(const Context& main) {
  const std::uint64_t handler_entries =
      alignment_.runs.a.handler_entries_seen + alignment_.runs.b.handler_entries_seen;
  if (handler_entries == handler_entries_seen_ && main.at.a.frame_number() == frame_) [[likely]]
    return;
  handler_entries_seen_ = handler_entries;
  compare_handlers(main);
  if (main.at.a.frame_number() == frame_) return;
  frame_ = main.at.a.frame_number();
  alignment_.shelve_old_pages();
  summary_.anchors.push_back({main.at.a.instructions_passed(), main.at.b.instructions_passed()});
  alignment_.options.progress.advance(frame_, std::min(alignment_.runs.a.trace.summary().frames,
                                                       alignment_.runs.b.trace.summary().frames));
}

void Walker::compare_handlers(const Context& main) {
  while (const auto match = handlers_.next({main.at.a.cycle(), main.at.b.cycle()})) {
    walk_handlers(*match, main);
  }
}

void Walker::walk_handlers(const HandlerMatcher::Match& match, const Context& main) {
  const auto cursor = [&](Side side) {
    const std::optional<HandlerEntry>& handler_entry = match.handler_entries[side];
    if (!handler_entry) return main.at[side].scout();
    RunState& run = alignment_.runs[side];
    const SharedFrame frame = run.frames.get(handler_entry->start.frame());
    if (match.handler_entries[other(side)]) {
      values_.accept_vectors(side, frame->accesses_of(frame->steps[handler_entry->start.step()]));
    }
    return Cursor(run, {handler_entry->start.frame(), handler_entry->start.step() + 1},
                  handler_entry->end, false);
  };
  Context handler{.at = {cursor(Side::A), cursor(Side::B)}, .is_handler = true};
  handler.labels.fill(Taint::Timing);  // the registers are those of whatever was interrupted
  if (match.handler_entries.a && match.handler_entries.b) {
    if (alignment_.watches(handler.at.a.frame_number())) {
      const Cycle later = match.handler_entries.b->cycle - match.handler_entries.a->cycle;
      const Cycle frame = alignment_.runs.a.machine.frame_clocks();
      alignment_.delay(values_.taint_of_interrupts(), handler.at.a.frame_number(),
                       later - (later + (later < 0 ? -frame : frame) / 2) / frame * frame);
    }
    walk(handler);
    return;
  }
  const Side side = match.handler_entries.a ? Side::A : Side::B;
  const Taint reason = match.excused ? Taint::Timing : values_.taint_of_interrupts();
  while (!handler.at[side].at_end()) step_alone(side, handler, reason);
}

}  // namespace latchtrace::match
