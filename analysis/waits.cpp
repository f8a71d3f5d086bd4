#include "analysis/waits.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace latchtrace {

namespace {

// A title screen's loop that scans the keyboard takes up to this long; a game's main loop, longer.
constexpr Cycle longest_turn_lines = 32;
// Shifting, multiplying and dividing by loops that touch nothing new is done sooner.
constexpr Cycle shortest_delay_lines = 8;
constexpr std::size_t flags_kept = 4096;

}  // namespace

WaitFollower::WaitFollower(const Header& header, PollSites polls)
    : machine_(*header.machine),
      line_clocks_(Cycle{machine_.columns} * machine_.clocks_per_column),
      frame_clocks_(machine_.frame_clocks()),
      polls_(std::move(polls)),
      nesting_(header),
      threads_(HandlerNesting::deepest + 2),
      flags_(flags_kept) {}

bool WaitFollower::waits() const {
  const IdleLoop* loop = idle_loop();
  return polled_ || (loop != nullptr && !loop->works &&
                     (loop->polls || now_ - loop->began >= shortest_delay_lines * line_clocks_));
}

Cycle WaitFollower::start_of_line(const Frame& frame, std::uint32_t offset) const {
  const std::uint32_t column = machine_.beam(frame.timing, offset).column;
  return frame.cycle_of(offset - offset % machine_.clocks_per_column) -
         Cycle{column} * machine_.clocks_per_column;
}

void WaitFollower::begin_frame(const Frame& frame) {
  requests_seen_ = 0;
  if (!std::exchange(started_, true)) {
    now_ = frame.cycle_of(frame.steps.front().offset);
    threads_.front().cue.at = frame.timing.origin;
    requested_.fill(frame.timing.origin);
  }
  Thread& main = threads_.front();
  const bool delays = main.clock <= main.idle_until && !main.loop.polls && !main.loop.works &&
                      frame.timing.origin - main.loop.began > frame_clocks_;
  if (delays || !main.cue.follows_beam ||
      frame.timing.origin - main.cue.at > longest_cued_frames * frame_clocks_) {
    main.cue = {frame.timing.origin, false};
  }
}

void WaitFollower::enter_handler(const Frame& frame, std::size_t index) {
  const Step& step = frame.steps[index];
  const std::uint32_t sources = step.code >> 16U;
  const std::uint32_t by_beam = sources & machine_.beam_interrupts;
  Cycle requested = now_;
  if (sources != 0) requested = requested_[std::countr_zero(by_beam != 0 ? by_beam : sources)];
  const auto offset =
      static_cast<std::uint32_t>(std::max<Cycle>(requested - frame.timing.origin, 0));
  // A request from the frame before still falls on the start of its own line.
  const Cycle line =
      requested >= frame.timing.origin
          ? start_of_line(frame, offset)
          : frame.timing.origin -
                (frame.timing.origin - requested + line_clocks_ - 1) / line_clocks_ * line_clocks_;
  const Cue cue{std::max(line, thread().cue.at), by_beam != 0};
  if (std::exchange(slept_, false)) take_cue(threads_[level_], cue);
  nesting_.enter(frame, index);
  Thread& own = threads_[level_ = nesting_.depth()];
  own.clock += frame_clocks_;  // so that no loop spans two entries
  own.cue = cue;
  own.cued = own.clock;
}

void WaitFollower::follow(const Frame& frame, std::size_t index) {
  const Step& step = frame.steps[index];
  if (index == 0) begin_frame(frame);
  const Cycle before = std::exchange(now_, frame.cycle_of(step.offset));
  const Cycle spent = now_ - before - std::exchange(stall_, step.stall);
  // No instruction takes two lines, but STOP does.
  const bool slept = spent > 2 * line_clocks_;
  if (!slept) threads_[level_].clock += spent;
  slept_ = slept_ || slept;
  repeats_ = polled_ = woke_ = false;

  const std::vector<InterruptRequest>& requests = frame.interrupt_requests;
  const std::uint32_t horizon = index + 1 == frame.steps.size() ? ~0U : step.offset;
  for (; requests_seen_ < requests.size() && requests[requests_seen_].offset <= horizon;
       ++requests_seen_) {
    const InterruptRequest& request = requests[requests_seen_];
    std::uint32_t fresh = request.sources & ~std::exchange(requesting_, request.sources) & 0xffffU;
    for (; fresh != 0; fresh &= fresh - 1) {
      requested_[std::countr_zero(fresh)] = frame.cycle_of(request.offset);
    }
  }

  if (nesting_.abandon_if_overdue(frame.number)) threads_.front().cue = thread().cue;
  level_ = nesting_.depth();
  if (step.kind == StepKind::Interrupt) {
    const bool stopped = slept_ && level_ == 0;
    enter_handler(frame, index);
    polled_ = woke_ = stopped;
    return;
  }

  Thread& own = threads_[level_];
  if (step.pc <= std::exchange(own.last_pc, step.pc)) visit_head(own, step.pc);
  for (const Access access : frame.accesses_of(step)) {
    const std::uint64_t spread = (access.address() + std::uint64_t{1}) * 0x9e3779b97f4a7c15U;
    own.footprint += spread ^ (spread >> 29U);
    if (access.kind() == AccessKind::Read) read(own, frame, step, access);
    if (access.kind() == AccessKind::Write) write(own, access);
  }
  nesting_.pass(frame, index);
}

std::size_t WaitFollower::skip_like_turns(const Frame& frame, std::size_t index) {
  constexpr std::size_t longest_turn = 16;  // steps
  const std::span<const Step> steps(frame.steps.data(), frame.steps.size());
  std::size_t period = 1;
  while (period <= std::min(index, longest_turn) && steps[index - period].pc != steps[index].pc)
    ++period;
  if (period > std::min(index, longest_turn) || !waits()) return index;
  for (const Step& step : steps.subspan(index - period, period)) {
    if (step.kind != StepKind::Instruction) return index;
    for (const Access access : frame.accesses_of(step)) {
      if (access.is_chip() && (access.is_write() || !polls_.contains(step.pc) ||
                               machine_.signal_at(access.address()) == Signal::Latch))
        return index;
    }
  }
  std::size_t end = index;
  while (end < steps.size() && steps[end].kind == StepKind::Instruction &&
         steps[end].pc == steps[end - period].pc)
    ++end;
  // What ends the wait is read in its last turn, which may be cut short.
  const std::size_t turns = (end - index) / period;
  if (turns <= 2) return index;
  const std::size_t head = index + (turns - 2) * period;
  stall_ = steps[head].offset - steps[index].offset + steps[head].stall;
  return head;
}

void WaitFollower::visit_head(Thread& own, Address pc) {
  LoopHead& head = own.heads[(pc ^ (pc >> 6U)) % own.heads.size()];
  const std::uint64_t turn = own.footprint - head.footprint;
  const Cycle length = own.clock - head.clock;
  const bool idling = own.clock <= own.idle_until;
  if (head.pc == pc && turn == head.turn && length <= longest_turn_lines * line_clocks_ &&
      own.worked < head.clock && (!idling || own.loop.head == pc)) {
    if (!idling) begin_idling(own, head);
    ++own.loop.turns;
    own.idle_until = own.clock + length + length / 4;  // the E clock makes turns vary
    repeats_ = true;
  } else if (own.loop.head == pc) {
    own.idle_until = 0;
  }
  head = {pc, own.footprint, turn, own.clock, now_};
}

void WaitFollower::begin_idling(Thread& own, const LoopHead& head) {
  own.loop = {.head = head.pc, .began = head.cycle};
  own.loop_reads.clear();
  for (const Read& each : own.reads) {
    if (each.clock >= head.clock && each.signal == Signal::Job) own.loop.works = true;
  }
  for (const Read& each : own.reads) {
    if (each.clock < head.clock || own.loop.works) continue;
    own.loop_reads.push_back(each.pc);
    if (each.signal == Signal::None || each.signal == Signal::Noise) continue;
    own.loop.polls = true;
    polls_.insert(each.pc);
  }
}

void WaitFollower::take_cue(Thread& own, Cue cue) {
  own.cue = cue;
  own.cued = own.clock;
  polled_ = true;
}

void WaitFollower::read(Thread& own, const Frame& frame, const Step& step, Access access) {
  const Signal signal = access.is_chip() ? machine_.signal_at(access.address()) : Signal::None;
  own.reads[own.read_count++ % own.reads.size()] = {step.pc, own.clock, signal};
  if (signal != Signal::None) {
    if (!polls_.contains(step.pc)) return;
    // Input changes as a frame begins, and so keeps time with the beam.
    take_cue(own, {start_of_line(frame, step.offset + access.offset()), signal != Signal::Timer});
    return;
  }
  const Flag& flag = flags_[access.address() % flags_kept];
  if (flag.address != access.address() || flag.level <= level_) return;
  if (!polls_.contains(step.pc)) {
    const bool in_loop =
        own.clock <= own.idle_until && std::ranges::count(own.loop_reads, step.pc) != 0;
    if (!in_loop) return;
    polls_.insert(step.pc);
  }
  woke_ = flag.cue != own.cue && (flag.cue.at >= own.cue.at || !own.cue.follows_beam);
  own.loop.polls = true;
  take_cue(own, woke_ ? flag.cue : own.cue);
}

void WaitFollower::write(Thread& own, Access access) {
  if (access.is_chip()) {
    // A wait may select a row of the keyboard, or acknowledge what it waits for.
    const Signal signal = machine_.signal_at(access.address());
    if (signal != Signal::Input && signal != Signal::Request) own.worked = own.clock;
    return;
  }
  for (Address address = access.address(); address <= access.range().last; ++address) {
    Flag& flag = flags_[address % flags_kept];
    if (level_ != 0 || flag.address == address) flag = {address, level_, own.cue};
  }
}

}  // namespace latchtrace
