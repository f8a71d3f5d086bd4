// A loop that keeps the frame rate now and then misses it.
//
// A *beat* is a wait that ends at the same line again and again, or a handler that begins there.
// A turn is the time from one beat to the next.

#include <fmt/core.h>

#include <bitset>

#include "analysis/waits.hpp"
#include "lint/rules/time_taker.hpp"
#include "lint/watchers.hpp"
#include "schemas/all_outputs.hpp"

namespace latchtrace {

namespace {

// Following every step to find waits would take as long as all other rules together. So they are
// learnt at the start and from a few frames now and then, and after that only their polls are seen.
constexpr std::uint64_t frames_learnt_first = 12;
constexpr std::uint64_t frames_between_lessons = 32;
constexpr std::uint64_t frames_of_a_lesson = 3;

constexpr std::uint32_t lines_of_jitter = 4;
constexpr unsigned longest_period = 4;  // frames
// A turn that is later than this sets up a level or loads.
constexpr unsigned most_frames_late = 3;
// One late turn may set up a new life, and so may two in a run of more turns than this.
constexpr std::uint64_t fewest_misses = 2;
constexpr std::uint64_t turns_of_a_long_run = 600;
// A picture that changes so many times in twice as many frames is moving.
constexpr std::size_t changes_of_an_animation = 16;
// A loop that is late more often does not keep the rate at all.
constexpr std::uint64_t turns_on_time_for_a_miss = 2;
constexpr std::uint64_t fewest_turns_on_time = 12;
constexpr std::size_t most_misses_kept = 64;
constexpr std::size_t most_misses_examined = 8;  // each needs a second look at the trace
// An instruction may wait for several lines. One that keeps no time at all must not crowd out the
// rest.
constexpr std::ptrdiff_t most_beats_of_a_place = 32;
constexpr std::size_t most_beats = 4096;

// None, if the trace holds no outputs or the picture never moves.
std::vector<std::uint64_t> frames_with_a_new_picture(const Trace& trace) {
  std::vector<std::uint64_t> frames;
  std::uint64_t last = 0;
  const std::vector<FrameOutputs> outputs = all_outputs(trace);
  for (std::uint64_t frame = 0; frame < outputs.size(); ++frame) {
    if (std::exchange(last, outputs[frame].picture) != outputs[frame].picture)
      frames.push_back(frame);
  }
  for (std::size_t n = changes_of_an_animation; n < frames.size(); ++n) {
    if (frames[n] - frames[n - changes_of_an_animation] <= 2 * changes_of_an_animation)
      return frames;
  }
  return {};
}

class FrameOverrun : public Watcher {
 public:
  explicit FrameOverrun(LintContext& context)
      : context_(context),
        machine_(context.machine()),
        line_(clocks_per_line(machine_)),
        frame_(machine_.frame_clocks()) {}

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    learn(frame);
    handlers_in_frame_ = 0;
    const std::span<const StepAccess> data = index.data();
    auto made = data.begin();
    for (const StepSpan& span : index.spans()) {
      if (span.depth != 0) {
        follow_handler(index, span);
        continue;
      }
      made = std::ranges::lower_bound(made, data.end(), span.begin, {}, &StepAccess::step);
      for (; made != data.end() && made->step < span.end; ++made) {
        if (may_poll_[frame.steps[made->step].pc % may_poll_.size()] && !made->access.is_write())
          follow_read(index, *made, main_steps_ + made->step - span.begin);
      }
      main_steps_ += span.end - span.begin;
      last_main_step_ = {index.moment(span.end - 1),
                         frame.cycle_of(frame.steps[span.end - 1].offset)};
      has_stopped_ =
          frame.steps[span.end - 1].code >> 16U == stop_opcode && machine_.cpu.id == Cpu::M68000;
    }
  }

  void finish() override {
    for (const auto& [key, beat] : beats_) {
      for (const Tally& tally : beat.tallies) {
        const std::uint64_t fewest = fewest_misses + (tally.on_time > turns_of_a_long_run ? 1 : 0);
        if (tally.misses >= fewest && tally.on_time >= fewest_turns_on_time &&
            tally.on_time >= turns_on_time_for_a_miss * tally.misses) {
          examine(tally);
        }
      }
    }
  }

 private:
  static constexpr std::uint32_t stop_opcode = 0x4e72;

  struct Instant {
    Moment at;
    Cycle cycle = 0;
  };
  // An instruction that polls. While it waits, it runs at a steady distance in steps.
  struct Poll {
    Instant last;
    std::uint64_t step = 0;
    std::uint64_t distance = 0;
    std::uint64_t steady_distance = 0;
    bool has_waited = false;  // since the last exit
    std::uint64_t exits = 0;
  };
  struct Miss {
    TurnPair turns;
    Moment ended;
    unsigned period = 0;
    unsigned frames = 0;
  };
  struct Tally {
    std::uint64_t on_time = 0;
    std::uint64_t misses = 0;
    std::vector<Miss> first_misses;
  };
  struct Beat {
    bool is_handler = false;
    Instant last;
    Instant before;
    std::uint64_t exits = 0;                        // of its poll, by then
    std::uint64_t exits_a_turn = 0;                 // in the last turn that was on time
    unsigned period = 0;                            // in frames
    unsigned steady = 0;                            // turns in a row that took that long
    std::optional<Miss> unproved;                   // until the loop is on time again
    std::array<Tally, longest_period + 1> tallies;  // by period
  };

  void learn(const Frame& frame) {
    if (frame.number >= frames_learnt_first &&
        frame.number % frames_between_lessons >= frames_of_a_lesson) {
      learner_.reset();
      return;
    }
    if (!learner_) learner_.emplace(context_.header());
    for (std::size_t step = 0; step < frame.steps.size(); ++step) learner_->follow(frame, step);
    for (const Address pc : learner_->polls()) {
      sites_.insert(pc);
      may_poll_.set(pc % may_poll_.size());
    }
  }

  void follow_read(const FrameIndex& index, StepAccess made, std::uint64_t step) {
    if (made.access.is_chip()) {
      const Signal signal = index.facts(made.access.address()).range.signal;
      if (signal != Signal::Beam && signal != Signal::Request) return;
    }
    const Moment at = index.moment(made.step);
    if (poll_ == nullptr || poll_->last.at.pc() != at.pc()) {
      if (!sites_.contains(at.pc())) return;
      poll_ = &polls_[at.pc()];
    }
    Poll& poll = *poll_;
    const std::uint64_t distance = step - poll.step;
    if (distance == 0) return;
    const Cycle now = index.cycle(made);
    if (distance == poll.distance && (distance < poll.steady_distance || poll.steady_distance == 0))
      poll.steady_distance = distance;
    if (distance == poll.steady_distance) {
      poll.has_waited = true;
    } else if (poll.last.at) {
      ++poll.exits;
      if (std::exchange(poll.has_waited, false)) strike(poll.last, poll.exits, false);
    }
    if (now - last_poll_ > frame_) long_work_ = {last_poll_, now};
    last_poll_ = now;
    poll.last = {at, now};
    poll.step = step;
    poll.distance = distance;
  }

  void follow_handler(const FrameIndex& index, const StepSpan& span) {
    const Frame& frame = index.frame();
    if (span.ended && span.ended->depth == 1) {
      const Cycle now = frame.cycle_of(frame.steps[span.end - 1].offset);
      if (now - span.ended->cycle > frame_) long_handler_ = {span.ended->cycle, now};
    }
    const HandlerEntry& handler = *span.handler;
    if (span.depth != 1 || frame.steps[span.begin].kind != StepKind::Interrupt ||
        (handler.sources & machine_.beam_interrupts) == 0) {
      return;
    }
    if (std::exchange(has_stopped_, false)) {
      if (last_main_step_.cycle - last_poll_ > frame_)
        long_work_ = {last_poll_, last_main_step_.cycle};
      last_poll_ = handler.cycle;
      strike({last_main_step_.at, handler.cycle}, ++stops_, false);
    }
    if (++handlers_in_frame_ > most_beats_of_a_place) return;  // a storm, or one for each line
    strike({context_.start_of_handler(frame, span.begin), handler.cycle}, 0, true);
  }

  // Where in the frame two instants lie is the same, but for jitter. Frames differ by a line.
  [[nodiscard]] std::optional<unsigned> frames_between(Cycle early, Cycle late) const {
    const Cycle frames = (late - early + frame_ / 2) / frame_;
    const bool is_in_step =
        std::abs(late - early - frames * frame_) <= (lines_of_jitter + frames) * line_;
    return is_in_step && frames > 0 ? std::optional<unsigned>(frames) : std::nullopt;
  }

  void strike(Instant now, std::uint64_t exits, bool is_handler) {
    const auto [first, end] = beats_.equal_range(now.at.pc());
    auto stalest = end;
    for (auto each = first; each != end; ++each) {
      Beat& beat = each->second;
      const auto frames = frames_between(beat.last.cycle, now.cycle);
      const bool is_recent =
          now.cycle - beat.last.cycle <= (longest_period + most_frames_late + 1) * frame_;
      if (frames && is_recent) return take_turn(beat, now, *frames, exits);
      if (!is_recent) stalest = each;
    }
    if (stalest == end &&
        (beats_.size() == most_beats || std::distance(first, end) == most_beats_of_a_place))
      return;
    Beat& beat = (stalest != end ? stalest : beats_.emplace(now.at.pc(), Beat{}))->second;
    beat.is_handler = is_handler;
    beat.last = now;
    beat.exits = exits;
    beat.steady = 0;
    beat.unproved.reset();
  }

  void take_turn(Beat& beat, Instant now, unsigned frames, std::uint64_t exits) {
    const std::uint64_t exits_in_turn = exits - std::exchange(beat.exits, exits);
    const std::optional<Miss> earlier = std::exchange(beat.unproved, std::nullopt);
    if (frames == beat.period) {
      ++beat.steady;
      Tally& tally = beat.tallies.at(frames);
      ++tally.on_time;
      beat.exits_a_turn = exits_in_turn;
      if (earlier) {
        ++tally.misses;
        if (tally.first_misses.size() < most_misses_kept) tally.first_misses.push_back(*earlier);
      }
    } else if (frames > beat.period && (beat.steady > 0 || earlier)) {
      // Of several late turns in a row, the first stands for all.
      const bool is_miss = frames <= beat.period + most_frames_late && is_late(beat, exits_in_turn);
      if (is_miss) {
        beat.unproved =
            earlier.value_or(Miss{{beat.before.at.frame(), beat.before.cycle, beat.last.cycle,
                                   now.cycle, beat.period * frame_, !beat.is_handler},
                                  now.at,
                                  beat.period,
                                  frames});
        last_miss_ = {&beat, now.cycle};
      }
      beat.steady = 0;
    } else if (frames <= longest_period) {
      beat.period = frames;
      beat.steady = 0;
    }
    beat.before = std::exchange(beat.last, now);
  }

  // A loop with several waits is late at all of them, and the first to end is the one that it
  // missed. One that has gone round more often than usual has only waited for another line, unless
  // it worked for all of a turn and then caught up.
  [[nodiscard]] bool is_late(const Beat& beat, std::uint64_t exits_in_turn) const {
    const auto lasts_a_turn = [&](std::pair<Cycle, Cycle> time) {
      return time.first >= beat.last.cycle && time.second - time.first > beat.period * frame_;
    };
    if (last_miss_.first != &beat && last_miss_.second > beat.last.cycle) return false;
    if (beat.is_handler) return lasts_a_turn(long_handler_);
    return exits_in_turn <= beat.exits_a_turn || lasts_a_turn(long_work_);
  }

  // A picture that stands still, in a program that moves it at other times, cannot stutter.
  bool is_unseen(const Miss& miss) {
    if (!changes_) changes_ = frames_with_a_new_picture(context_.trace);
    constexpr std::uint64_t reach = 12;  // frames: the slowest of animations
    const auto changes_in = [&](std::uint64_t from) {
      const auto next = std::ranges::lower_bound(*changes_, from);
      return next != changes_->end() && *next <= from + reach;
    };
    const std::uint64_t began = miss.ended.frame() - miss.frames;
    return !changes_->empty() &&
           !(changes_in(began - std::min(began, reach)) && changes_in(miss.ended.frame() + 1));
  }

  void examine(const Tally& tally) {
    FrameCache frames(context_.trace, longest_period);
    std::uint64_t examined = 0;
    std::uint64_t explained = 0;
    for (const Miss& miss : tally.first_misses) {
      if (is_unseen(miss)) continue;
      if (++examined > most_misses_examined) return;
      const Lateness lateness = explain_lateness(frames, sites_, miss.turns);
      if ((lateness.taker || lateness.covering_handler) && ++explained == fewest_misses)
        return complain(tally, miss, lateness);
    }
  }

  void complain(const Tally& tally, const Miss& miss, const Lateness& lateness) {
    const Header& header = context_.header();
    Complaint* complaint = context_.complaints.add(LintRule::FrameOverrun, miss.ended);
    if (complaint == nullptr) return;
    const std::string facts = fmt::format(
        "this {} comes round {} {} times, and is late {} times; in frame {} a turn takes {} frames",
        miss.turns.is_of_main_program ? "loop" : "handler",
        miss.period == 1 ? "in one frame" : fmt::format("in {} frames", miss.period), tally.on_time,
        tally.misses, miss.ended.frame(), miss.frames);
    if (const std::optional<TimeTaker>& taker = lateness.taker) {
      const std::string who = taker->routine
                                  ? place_of_code(header, *taker->routine)
                                  : "the code around " + place_of_code(header, taker->busiest.pc());
      complaint->say(fmt::format("{}, as {} takes {} lines, against {} in the turn before", facts,
                                 who, taker->late / line_, taker->usual / line_),
                     "make that work quicker, or spread it over several frames");
      complaint->relate("busy at", taker->busiest);
    } else if (const std::optional<Moment>& entry = lateness.covering_handler) {
      const Moment handler =
          context_.start_of_handler(context_.history.frame(entry->frame()), entry->step());
      const std::string who = context_.is_firmware(handler.pc())
                                  ? "the firmware's interrupt handler"
                                  : "the interrupt handler " + place_of_code(header, handler.pc());
      complaint->say(fmt::format("{}, as its line passes inside {}", facts, who),
                     "turn that interrupt off, or accept any line from the awaited one on");
      complaint->relate("covered by", handler);
    }
  }

  LintContext& context_;
  const Machine& machine_;
  Cycle line_;
  Cycle frame_;

  std::optional<WaitFollower> learner_;
  PollSites sites_;
  std::bitset<1U << 14U> may_poll_;  // by the low bits of an address

  std::map<Address, Poll> polls_;
  Poll* poll_ = nullptr;  // the last to run
  std::uint64_t main_steps_ = 0;
  Instant last_main_step_;
  bool has_stopped_ = false;  // with that step
  std::uint64_t stops_ = 0;
  std::ptrdiff_t handlers_in_frame_ = 0;
  Cycle last_poll_ = 0;
  // When the last of each that took more than a frame began and ended.
  std::pair<Cycle, Cycle> long_work_;
  std::pair<Cycle, Cycle> long_handler_;

  std::multimap<Address, Beat> beats_;
  std::pair<const Beat*, Cycle> last_miss_;
  std::optional<std::vector<std::uint64_t>> changes_;  // of the picture, once they are wanted
};

}  // namespace

std::unique_ptr<Watcher> watch_frame_overrun(LintContext& context) {
  return std::make_unique<FrameOverrun>(context);
}

}  // namespace latchtrace
