#include "analysis/survey.hpp"

#include <algorithm>

#include "analysis/latch_history.hpp"
#include "analysis/paged_table.hpp"

namespace latchtrace {

namespace {

// Code that has not run for a second is no part of the routine of play.
constexpr std::uint64_t routine_frames = 50;
// A drive needs up to a turn and a step between two tracks.
constexpr double longest_pause_in_loading = 25;  // frames
// A wait that lasts longer is not for the next frame.
constexpr double longest_frame_wait = 2;
// Until a program first waits for anything, a delay of a quarter of a second is no pause that a
// player would count.
constexpr double longest_delay_in_start_up = 12;
// Less than three lines only leads from one wait to the next.
constexpr double shortest_work = 0.01;
// Less is a program that patches itself.
constexpr std::uint32_t least_unpacked = 256;  // bytes

// Packers have a few hundred bytes of code. More is a program that has begun its own work.
constexpr std::uint64_t largest_unpacker = 400;  // instructions

class SetUpFinder {
 public:
  SetUpFinder(Survey& survey, const Machine& machine)
      : found_(survey.set_ups), unpacked_(survey.unpacked), ninth_bit_(256.0 / machine.lines) {}

  [[nodiscard]] bool may_be_unpacking() const {
    return stretch_ == 1 && instructions_ <= largest_unpacker;
  }

  void note_loading() { loads_ = true; }

  void follow(const WaitFollower& waits, const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    const auto now = [&] { return time_of(frame, step.offset); };
    if (!waits.in_main_program() && !waits.polled()) return;
    if (!waits.in_main_program() && step.kind != StepKind::Interrupt) return;
    if (waits.waits()) {
      if (working_) finish(now());
      polled_ = polled_ || waits.polled();
      has_polled_ = has_polled_ || polled_;
      if (waits.polled()) polled_register_ = register_read(frame, step);
      if (waits.woke()) {
        resume(now());
        ends_set_up_ = false;
      }
      return;
    }
    Use& use = uses_[step.pc % uses_.size()];
    if (!working_) {
      starts_fresh_ = use.stretch == 0 || frame.number > use.frame + routine_frames;
      resume(polled_ ? now() : work_.finished);
      work_ = {.start = {frame.number, index, step.pc}, .began = now()};
      working_ = true;
    }
    instructions_ += use.stretch == 0 ? 1 : 0;
    if (use.stretch != stretch_) {
      use = {stretch_, frame.number, use.stretch == 0 || frame.number > use.frame + routine_frames};
    }
    fresh_steps_ += use.fresh ? 1 : -1;
    if (const Address read = register_read(frame, step)) note_glance({step.pc, read, now()});
    if (!note_unpacking(frame, step)) return;
    work_.unpacked = now();
    if (may_be_unpacking()) unpacked_ = {frame.number, index, step.pc};
  }

  // A program that only idles from then on lives in its handlers.
  void note_handler(const WaitFollower& waits, const Frame& frame, const Step& step) {
    if (awaits_resuming_ && !first_handler_ && waits.cue().follows_beam) {
      first_handler_ = time_of(frame, step.offset);
    }
  }

  // When the set-up began that is not over, or not known to be, at the end of this frame.
  [[nodiscard]] std::optional<double> under_way(const Frame& last) const {
    const double now = time_of(last, last.end_offset);
    if (!found_.empty()) {
      const double pause = (working_ ? work_.began : now) - found_.back().finished;
      if ((loaded_ && pause <= longest_pause_in_loading) ||
          (!has_polled_ && pause <= longest_delay_in_start_up) ||
          (!working_ && awaits_resuming_ && pause < longest_frame_wait))
        return found_.back().began;
    }
    return working_ && (loads_ || is_fresh()) ? std::optional(work_.began) : std::nullopt;
  }

  void end(const Frame& last, bool was_cut) {
    const double now = time_of(last, last.end_offset);
    if (working_ && (!was_cut || work_.unpacked > 0)) finish(was_cut ? work_.unpacked : now);
    resume(was_cut ? now + longest_frame_wait : now);
  }

 private:
  struct Use {
    std::uint64_t stretch = 0;
    std::uint64_t frame = 0;
    bool fresh = false;
  };

  static double time_of(const Frame& frame, std::uint32_t offset) {
    return static_cast<double>(frame.number) + 1.0 * offset / std::max(frame.timing.length, 1U);
  }

  [[nodiscard]] bool is_fresh() const { return fresh_steps_ > 0 || stretch_ == 1; }

  // 0 if it reads no chip.
  static Address register_read(const Frame& frame, const Step& step) {
    for (const Access access : frame.accesses_of(step)) {
      if (access.is_chip() && access.kind() == AccessKind::Read) return access.address();
    }
    return 0;
  }

  void note_glance(SetUp::Glance glance) {
    constexpr std::size_t most_glances = 16;
    std::vector<SetUp::Glance>& glances = work_.glances;
    std::erase_if(glances, [&](const SetUp::Glance& each) { return each.pc == glance.pc; });
    if (glances.size() == most_glances) glances.erase(glances.begin());
    glances.push_back(glance);
  }

  bool note_unpacking(const Frame& frame, const Step& step) {
    const std::uint16_t* made = written_.find(step.pc);
    const bool unpacked = made != nullptr && *made == generation_ && stored_ >= least_unpacked;
    if (unpacked) {
      generation_ += generation_ == 0xffff ? 2 : 1;
      stored_ = 0;
    }
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write || access.is_chip()) continue;
      stored_ += std::exchange(written_[access.address()], generation_) != generation_ ? 1 : 0;
    }
    return unpacked;
  }

  void finish(double now) {
    work_.finished = work_.resumed = now;
    const bool loads = std::exchange(loads_, false);
    const double pause = found_.empty() ? 0 : work_.began - found_.back().finished;
    const bool goes_on = (loads && loaded_ && pause <= longest_pause_in_loading) ||
                         (!has_polled_ && is_fresh() && stretch_ != 1 &&
                          now - first_finished_ <= longest_delay_in_start_up + work_.length());
    if (stretch_ == 1) first_finished_ = now;
    if (stretch_ != 1 && !goes_on && !loads && work_.length() < shortest_work) {
      // A wait for a line is often two loops, and only the second ties the program to the frame.
      // In a loop that has waited before, the first turns look like waits of no length.
      const bool has_only_begun = ends_set_up_ && now - found_.back().finished < shortest_work;
      awaits_resuming_ = ends_set_up_ = ends_set_up_ && (starts_fresh_ || has_only_begun);
    } else {
      if (goes_on) {
        work_.start = found_.back().start;
        work_.began = found_.back().began;
        work_.unpacked = std::max(work_.unpacked, found_.back().unpacked);
        found_.pop_back();
      }
      awaits_resuming_ = ends_set_up_ = loads || is_fresh();
      if (awaits_resuming_) {
        found_.push_back(work_);
        found_.back().awaited = {0, ninth_bit_};
        loaded_ = loads;
      }
    }
    working_ = polled_ = false;
    polled_register_ = 0;
    first_handler_.reset();
    fresh_steps_ = 0;
    ++stretch_;
  }

  void resume(double now) {
    if (!std::exchange(awaits_resuming_, false)) return;
    SetUp& last = found_.back();
    if (now - work_.finished >= shortest_work) last.awaited.push_back(now);
    if (first_handler_) last.awaited.push_back(*first_handler_);
    const auto is_soon = [&](double time) { return time - work_.finished < longest_frame_wait; };
    if (is_soon(now)) {
      last.resumed = std::max(last.resumed, now);
      last.polled = polled_register_;
    } else if (last.resumed == last.finished && first_handler_ && is_soon(*first_handler_)) {
      last.resumed = *first_handler_;
    }
  }

  std::vector<SetUp>& found_;
  Moment& unpacked_;
  double ninth_bit_;  // of the line is set from here on, and a wait for the low byte starts afresh
  std::uint64_t instructions_ = 0;  // different ones
  SetUp work_{.start = {0, 0}};
  std::uint64_t stretch_ = 1;  // of work between two waits
  std::int64_t fresh_steps_ = 0;
  std::vector<Use> uses_{1U << 16U};
  PagedTable<std::uint16_t> written_;  // the generation in which each byte was last stored
  std::uint16_t generation_ = 1;
  std::uint32_t stored_ = 0;
  std::optional<double> first_handler_;
  bool working_ = true;
  bool polled_ = false;
  Address polled_register_ = 0;
  bool awaits_resuming_ = false;
  bool has_polled_ = false;
  bool starts_fresh_ = false;
  bool ends_set_up_ = false;  // this wait does, with any that follow straight on
  double first_finished_ = 0;
  bool loads_ = false;
  bool loaded_ = false;  // the last set-up did
};

void note_chip_access(const Machine& machine, const Frame& frame, const Step& step, Access access,
                      EffectKeys& keys, Survey& survey) {
  if (access.kind() == AccessKind::Write && machine.shapes_picture(access.address())) {
    constexpr std::size_t most_effects = 1U << 18U;  // one that is left out counts as stable
    const auto [line, column] = machine.beam(frame.timing, step.offset + access.offset());
    const std::uint64_t key = keys.next(step.pc, line);
    if (survey.effects.size() == most_effects && !survey.effects.contains(key)) return;
    Survey::Columns& seen =
        survey.effects.try_emplace(key, Survey::Columns{column, column, 0}).first->second;
    seen = {std::min(seen.first, column), std::max(seen.last, column), seen.frames + 1};
  } else if (access.kind() == AccessKind::Read &&
             machine.signal_at(access.address()) == Signal::Latch) {
    const Latch* latch = machine.latch_at(access.address());
    std::vector<LatchReads>& reads = survey.latches[latch];
    if (reads.empty() || reads.back().frame != frame.number) reads.push_back({frame.number});
    reads.back().bits |= register_value(machine, access) & latch->bits;
  }
}

}  // namespace

Survey survey_of(const Trace& trace, const Progress& progress) {
  Survey survey;
  WaitFollower waits(trace.header());
  SetUpFinder set_ups(survey, trace.machine());
  ChanceFinder chance(trace.header());
  FrameReader reader(trace);
  Frame frame;
  while (reader.next(frame)) {
    EffectKeys keys;
    if (!frame.transfers.empty()) set_ups.note_loading();
    for (std::size_t index = 0; index < frame.steps.size(); ++index) {
      const Step& step = frame.steps[index];
      waits.follow(frame, index);
      set_ups.follow(waits, frame, index);
      chance.follow(waits, frame, index);
      if (step.kind == StepKind::Interrupt) set_ups.note_handler(waits, frame, step);
      for (const Access access : frame.accesses_of(step)) {
        if (access.is_chip()) note_chip_access(trace.machine(), frame, step, access, keys, survey);
      }
      index = waits.skip_turns(frame, index);
    }
    progress.advance(frame.number, trace.summary().frames);
  }
  if (was_cut(trace.summary().stop)) survey.cut_set_up = set_ups.under_way(frame);
  set_ups.end(frame, was_cut(trace.summary().stop));
  survey.polls = waits.polls();
  survey.chance = chance.finish(waits);
  return survey;
}

Moment end_of_unpacking(const Trace& trace) {
  Survey survey;
  WaitFollower waits(trace.header());
  SetUpFinder set_ups(survey, trace.machine());
  FrameReader reader(trace);
  for (Frame frame; set_ups.may_be_unpacking() && reader.next(frame);) {
    for (std::size_t index = 0; index < frame.steps.size(); ++index) {
      waits.follow(frame, index);
      set_ups.follow(waits, frame, index);
    }
  }
  return survey.unpacked;
}

}  // namespace latchtrace
