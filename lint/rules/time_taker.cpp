#include "lint/rules/time_taker.hpp"

#include <map>

#include "analysis/call_stack.hpp"
#include "analysis/frame_cache.hpp"
#include "analysis/write_log.hpp"

namespace latchtrace {

namespace {

// The innermost routine is named that has this much of the extra time.
constexpr double least_share_of_lateness = 0.6;
// While a scene goes on, this much of the code of one turn runs in the next two as well.
constexpr double least_share_of_a_scene = 0.5;
constexpr Address no_routine = ~Address{0};

struct TimeSpent {
  std::array<Cycle, 2> turns{};  // the usual one and the late one
  std::size_t depth = 0;         // of calls
  Moment last;

  [[nodiscard]] Cycle extra() const { return turns[1] - turns[0]; }
};

class TurnProfile {
 public:
  TurnProfile(const Header& header, const PollSites& polls, const TurnPair& turns)
      : machine_(*header.machine),
        polls_(polls),
        waits_(header, polls),
        calls_(header),
        turns_(turns),
        due_(turns.late_began + turns.period),
        line_(clocks_per_line(*header.machine)) {}

  // False once the turn after the late one is over.
  bool follow(const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    const Cycle now = frame.cycle_of(step.offset);
    waits_.follow(frame, index);
    const Moment at(frame.number, index, step.pc);
    if (step.kind == StepKind::Interrupt && in_main_) entry_ = at;
    in_main_ = waits_.in_main_program();
    if (in_main_ && polls_.contains(step.pc)) {
      last_poll_ = now;
      polls_beam_ = std::ranges::any_of(frame.accesses_of(step), [&](Access access) {
        return access.is_chip() && machine_.signal_at(access.address()) == Signal::Beam;
      });
    }
    const bool waits = in_main_ && now - last_poll_ < line_;
    if (in_main_ && now < due_ - line_) was_waiting_ = waits && polls_beam_;
    if (!in_main_ && was_waiting_ && std::abs(now - due_) <= line_) covering_ = entry_;

    const std::uint32_t end =
        index + 1 < frame.steps.size() ? frame.steps[index + 1].offset : frame.end_offset;
    const bool sleeps = end - step.offset - step.stall > 2 * line_;
    if (now >= turns_.usual_began) {
      const std::size_t turn = now < turns_.late_began ? 0 : now < turns_.late_ended ? 1 : 2;
      if (in_main_ == turns_.is_of_main_program) turns_run_in_[step.pc] |= 1U << turn;
      if (turn < 2 && !waits && !sleeps) add(at, turn, end - step.offset);
    }
    calls_.follow(frame, index);
    return now < turns_.late_ended + turns_.period;
  }

  [[nodiscard]] Lateness result() const {
    if (covering_) return {.covering_handler = covering_};
    if (!is_same_scene()) return {};
    const auto all = routines_.find(no_routine);
    if (all == routines_.end() || all->second.extra() <= line_) return {};
    auto taker = all;
    for (auto each = routines_.begin(); each != routines_.end(); ++each) {
      const bool has_most = each->second.extra() >= least_share_of_lateness * all->second.extra();
      if (has_most && each->second.depth > taker->second.depth) taker = each;
    }
    const TimeSpent* busiest = nullptr;
    for (const auto& [key, spent] : instructions_) {
      if (key.first != taker->first && taker != all) continue;
      if (busiest == nullptr || spent.extra() > busiest->extra()) busiest = &spent;
    }
    if (busiest == nullptr) return {};
    return {.taker = TimeTaker{taker == all ? std::nullopt : std::optional(taker->first),
                               busiest->last, taker->second.turns[0], taker->second.turns[1]}};
  }

 private:
  [[nodiscard]] bool is_same_scene() const {
    constexpr unsigned in_all_three = 7;
    double before = 0;
    double after = 0;
    double always = 0;
    for (const auto& [pc, turns] : turns_run_in_) {
      before += turns & 1U;
      after += turns >> 2U;
      always += turns == in_all_three ? 1 : 0;
    }
    return always >= least_share_of_a_scene * std::max(before, after);
  }

  // A handler that runs in every frame has its time once in each turn.
  void add(Moment at, std::size_t turn, Cycle time) {
    const std::vector<Call>& calls = calls_.calls();
    const auto entry = std::ranges::find(calls, true, &Call::is_interrupt);
    if (entry != calls.end() && turn == 1 && entry->cycle >= due_) return;
    routines_[no_routine].turns.at(turn) += time;
    Address innermost = no_routine;
    for (auto call = entry != calls.end() ? entry : calls.begin(); call != calls.end(); ++call) {
      innermost = call->routine.value_or(at.pc());
      TimeSpent& spent = routines_[innermost];
      if (std::exchange(spent.last, at) == at) continue;  // it has called itself
      spent.turns.at(turn) += time;
      spent.depth = call - calls.begin() + 1;
    }
    TimeSpent& own = instructions_[{innermost, at.pc()}];
    own.turns.at(turn) += time;
    own.last = at;
  }

  const Machine& machine_;
  const PollSites& polls_;
  WaitFollower waits_;
  CallTracker calls_;
  TurnPair turns_;
  Cycle due_;
  Cycle line_;
  std::map<Address, TimeSpent> routines_;                          // with what they call
  std::map<std::pair<Address, Address>, TimeSpent> instructions_;  // by routine and address
  std::map<Address, unsigned> turns_run_in_;                       // a bit for each of the three
  bool in_main_ = true;
  Moment entry_;  // of the outermost handler
  Cycle last_poll_ = 0;
  bool polls_beam_ = false;
  bool was_waiting_ = false;  // when the main program last ran before it was due
  std::optional<Moment> covering_;
};

}  // namespace

Lateness explain_lateness(FrameCache& frames, const PollSites& polls, const TurnPair& turns) {
  TurnProfile profile(frames.trace().header(), polls, turns);
  // The frame before shows which flags the handlers set.
  for (std::uint64_t number = std::max<std::uint64_t>(turns.first_frame, 1) - 1;
       const SharedFrame frame = frames.get(number); ++number) {
    for (std::size_t step = 0; step < frame->steps.size(); ++step) {
      if (!profile.follow(*frame, step)) return profile.result();
    }
  }
  return profile.result();
}

}  // namespace latchtrace
