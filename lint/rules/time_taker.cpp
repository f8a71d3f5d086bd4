#include "lint/rules/time_taker.hpp"

#include <map>

#include "analysis/call_stack.hpp"
#include "analysis/frame_cache.hpp"
#include "analysis/write_log.hpp"

namespace latchtrace {

namespace {

// The innermost routine is named that has this much of the extra time.
constexpr double least_share_of_lateness = 0.6;
// While a scene goes on, this much of the code of the two turns before a late one runs in the two
// after it as well. Two, since a game may wait twice in each of its own turns.
constexpr double least_share_of_a_scene = 0.5;
// A turn that works for less of its period than this is late because it chose to wait.
constexpr double least_busy_share = 0.25;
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

  // False once the two turns after the late one are over.
  bool follow(const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    const Cycle now = frame.cycle_of(step.offset);
    waits_.follow(frame, index);
    const Moment at(frame.number, index, step.pc);
    if (step.kind == StepKind::Interrupt && in_main_) entry_ = at;
    in_main_ = waits_.in_main_program();
    const bool reads_beam = std::ranges::any_of(frame.accesses_of(step), [&](Access access) {
      return access.is_chip() && !access.is_write() &&
             machine_.signal_at(access.address()) == Signal::Beam;
    });
    if (in_main_ && polls_.contains(step.pc)) {
      last_poll_ = now;
      polls_beam_ = reads_beam;
    }
    // A handler may wait for the beam too, as one that fades the colours does.
    if (!in_main_ && reads_beam) last_handlers_poll_ = now;
    const bool waits = now - (in_main_ ? last_poll_ : last_handlers_poll_) < line_;
    if (in_main_ && now < due_ - line_) was_waiting_ = waits && polls_beam_;
    if (!in_main_ && was_waiting_ && std::abs(now - due_) <= line_) covering_ = entry_;

    const std::uint32_t end =
        index + 1 < frame.steps.size() ? frame.steps[index + 1].offset : frame.end_offset;
    const bool sleeps = end - step.offset - step.stall > 2 * line_;
    const std::size_t turn = now < turns_.late_began ? 0 : now < turns_.late_ended ? 1 : 2;
    if (now >= turns_.usual_began && turn < 2 && !waits && !sleeps)
      add(at, turn, end - step.offset);
    if (now >= turns_.usual_began - turns_.period && turn != 1 &&
        in_main_ == turns_.is_of_main_program) {
      // Every scene may call the same routine to wait.
      const std::vector<Call>& calls = calls_.calls();
      const Address caller = calls.empty() || calls.back().is_interrupt ? 0 : calls.back().site;
      scenes_[{caller, step.pc}].at(turn / 2) = true;
    }
    calls_.follow(frame, index);
    return now < turns_.late_ended + 2 * turns_.period;
  }

  [[nodiscard]] Lateness result() const {
    if (covering_) return {.covering_handler = covering_};
    if (!is_same_scene()) return {};
    const auto all = routines_.find(no_routine);
    if (all == routines_.end() || all->second.extra() <= line_) return {};
    if (all->second.turns[1] < least_busy_share * turns_.period) return {};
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
    double before = 0;
    double after = 0;
    double always = 0;
    for (const auto& [place, ran] : scenes_) {
      before += ran[0] ? 1 : 0;
      after += ran[1] ? 1 : 0;
      always += ran[0] && ran[1] ? 1 : 0;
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
  // By call and address: whether it ran before the late turn, and after it.
  std::map<std::pair<Address, Address>, std::array<bool, 2>> scenes_;
  bool in_main_ = true;
  Moment entry_;  // of the outermost handler
  Cycle last_poll_ = 0;
  Cycle last_handlers_poll_ = 0;
  bool polls_beam_ = false;
  bool was_waiting_ = false;  // when the main program last ran before it was due
  std::optional<Moment> covering_;
};

}  // namespace

Lateness explain_lateness(FrameCache& frames, const PollSites& polls, const TurnPair& turns) {
  TurnProfile profile(frames.trace().header(), polls, turns);
  // The turn before the usual one shows the scene, and the frame before that which flags are set.
  const std::uint64_t lead = turns.period / frames.trace().machine().frame_clocks() + 1;
  for (std::uint64_t number = std::max(turns.first_frame, lead) - lead;
       const SharedFrame frame = frames.get(number); ++number) {
    for (std::size_t step = 0; step < frame->steps.size(); ++step) {
      if (!profile.follow(*frame, step)) return profile.result();
    }
  }
  return profile.result();
}

}  // namespace latchtrace
