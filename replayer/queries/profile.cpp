#include "replayer/queries/profile.hpp"

#include <algorithm>
#include <map>

#include "analysis/call_stack.hpp"
#include "replayer/machine_time.hpp"

namespace latchtrace {

namespace {

// Its size depends on how many different values there are, not on the length of the run.
class Histogram {
 public:
  void add(Cycle value) { ++counts_[value]; }

  [[nodiscard]] Spread spread(std::uint64_t count) const {
    Spread spread{.minimum = counts_.begin()->first, .maximum = counts_.rbegin()->first};
    std::uint64_t below = 0;
    for (const auto& [value, times] : counts_) {
      if (2 * below < count) spread.median = value;
      below += times;
      spread.total += value * static_cast<Cycle>(times);
    }
    return spread;
  }

 private:
  std::map<Cycle, std::uint64_t> counts_;
};

class Profiler : public CallTracker::Listener {
 public:
  explicit Profiler(const Header& header) : calls_(header, this) {}

  void follow(const FramePart& part) {
    for (std::size_t i = part.first_step; i < part.end_step; ++i) {
      stalls_before_last_step_ = std::exchange(stalls_before_step_, stalls_);
      stalls_ += part.frame.steps[i].stall;
      calls_.follow(part.frame, i);
    }
  }

  [[nodiscard]] std::vector<RoutineProfile> profiles() const {
    std::vector<RoutineProfile> profiles;
    for (const auto& [routine, tally] : tallies_) {
      profiles.push_back({routine, tally.is_interrupt, tally.calls,
                          tally.cycles.spread(tally.calls), tally.stalls.spread(tally.calls),
                          tally.slowest_call});
    }
    std::ranges::stable_sort(profiles, std::greater(),
                             [](const RoutineProfile& profile) { return profile.cycles.total; });
    return profiles;
  }

 private:
  struct Spent {
    Cycle clocks = 0;  // stalls included
    Cycle stalls = 0;
  };
  struct OpenCall {
    Cycle stalls_before = 0;
    Spent in_interrupts;
  };
  struct Tally {
    bool is_interrupt = false;
    std::uint64_t calls = 0;
    Histogram cycles;
    Histogram stalls;
    Cycle slowest = -1;
    Cycle slowest_call = 0;
  };

  // A call is reported one step late, at its routine's first.
  void entered(const Call& /*call*/) override { open_.push_back({stalls_before_last_step_}); }

  void left(const Call& call, Cycle at) override {
    const OpenCall open = open_.back();
    open_.pop_back();
    const Spent whole{at - call.cycle, stalls_ - open.stalls_before};
    if (!open_.empty()) {
      const Spent& not_the_callers = call.is_interrupt ? whole : open.in_interrupts;
      open_.back().in_interrupts.clocks += not_the_callers.clocks;
      open_.back().in_interrupts.stalls += not_the_callers.stalls;
    }

    const Cycle clocks = whole.clocks - open.in_interrupts.clocks;
    const Cycle stalls = whole.stalls - open.in_interrupts.stalls;
    Tally& tally = tallies_[call.routine.value_or(0)];
    tally.is_interrupt = call.is_interrupt;
    ++tally.calls;
    tally.cycles.add(clocks - stalls);
    tally.stalls.add(stalls);
    if (clocks > tally.slowest)
      std::tie(tally.slowest, tally.slowest_call) = std::pair(clocks, call.cycle);
  }

  CallTracker calls_;
  Cycle stalls_ = 0;
  Cycle stalls_before_step_ = 0;
  Cycle stalls_before_last_step_ = 0;
  std::vector<OpenCall> open_;
  std::map<Address, Tally> tallies_;
};

}  // namespace

std::vector<RoutineProfile> profile_routines(const Trace& trace, const Stretch& stretch,
                                             const Progress& progress) {
  require_times(trace, "a profile");
  Profiler profiler(trace.header());
  for_each_part(trace, stretch, progress, [&](const FramePart& part) { profiler.follow(part); });
  return profiler.profiles();
}

}  // namespace latchtrace
