#include "lint/rules/time_taker.hpp"

#include <map>

#include "analysis/call_stack.hpp"
#include "analysis/frame_cache.hpp"
#include "analysis/write_log.hpp"

namespace latchtrace {

namespace {

// The innermost routine is named that has this much of the extra time.
constexpr double least_share_of_lateness = 0.6;
constexpr Address no_routine = ~Address{0};

struct TimeSpent {
  std::array<Cycle, 2> turns{};  // the usual one and the late one
  std::size_t depth = 0;         // of calls
  Moment last;

  [[nodiscard]] Cycle extra() const { return turns[1] - turns[0]; }
};

class TurnProfile {
 public:
  TurnProfile(const Header& header, const PollSites& polls, const TurnPair& turns, Cycle due)
      : waits_(header, polls),
        calls_(header),
        turns_(turns),
        due_(due),
        line_(clocks_per_line(*header.machine)) {}

  // False once the late turn is over.
  bool follow(const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    const Cycle now = frame.cycle_of(step.offset);
    waits_.follow(frame, index);
    const IdleLoop* loop = waits_.idle_loop();
    const bool waits = waits_.polled() || (loop != nullptr && loop->polls);
    const Moment at(frame.number, index, step.pc);
    if (step.kind == StepKind::Interrupt && in_main_) entry_ = at;
    in_main_ = waits_.in_main_program();
    if (in_main_ && waits_.polled()) last_poll_ = now;
    if (in_main_ && now < due_ - line_) was_waiting_ = now - last_poll_ < line_;
    if (!in_main_ && was_waiting_ && now >= due_ - line_ && now <= due_ + line_) covering_ = entry_;

    const std::uint32_t end =
        index + 1 < frame.steps.size() ? frame.steps[index + 1].offset : frame.end_offset;
    const bool sleeps = end - step.offset - step.stall > 2 * line_;
    if (now >= turns_.usual_began && !(waits && in_main_) && !sleeps)
      add(at, now >= turns_.late_began ? 1 : 0, end - step.offset);
    calls_.follow(frame, index);
    return now < turns_.late_ended;
  }

  [[nodiscard]] Lateness result() const {
    if (covering_) return {.covering_handler = covering_};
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

  WaitFollower waits_;
  CallTracker calls_;
  TurnPair turns_;
  Cycle due_;
  Cycle line_;
  std::map<Address, TimeSpent> routines_;                          // with what they call
  std::map<std::pair<Address, Address>, TimeSpent> instructions_;  // by routine and address
  bool in_main_ = true;
  Moment entry_;  // of the outermost handler
  Cycle last_poll_ = 0;
  bool was_waiting_ = false;  // when the main program last ran before it was due
  std::optional<Moment> covering_;
};

}  // namespace

Lateness explain_lateness(const Trace& trace, const PollSites& polls, const TurnPair& turns,
                          Cycle due) {
  TurnProfile profile(trace.header(), polls, turns, due);
  FrameCache frames(trace);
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
