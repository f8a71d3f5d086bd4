#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

namespace {

std::optional<Find> arrival_in(const Trace& run) {
  if (run.summary().stop.reason != StopReason::Until) return std::nullopt;
  return Find{.kind = Find::Kind::Arrival, .frame = run.summary().frames - 1};
}

class ArrivalLookout : public Lookout {
 public:
  using Lookout::Lookout;

  void review(const Try& attempt, LiveRun& /*run*/) override {
    if (!is_arrival(attempt.halt)) return;
    const std::lock_guard lock(search().mutex);
    search().suspects.add(Suspicion::Strong, attempt.end);
  }
  std::optional<Find> check(const Moves& moves, const NodePointer& /*way*/, LiveRun& /*run*/,
                            CancelToken cancel) override {
    return arrival_in(record_moves(search().build, moves, cancel));
  }
  [[nodiscard]] unsigned cost_of_check() const override { return 3; }
};

class ArrivalGoal : public Goal {
 public:
  explicit ArrivalGoal(Search& search) : search_(search) {}

  std::optional<Finished> prepare(CancelToken cancel) override {
    const Build& build = search_.build;
    const Trace run = record_moves(build, no_input(build), cancel);
    if (const auto find = arrival_in(run)) return Finished{no_input(build), *find};
    const Position event = parse_event(build.source().options.until, build.names());
    if (event.kind == Position::Kind::Execute) search_.steer_for(target_at(run, event.value));
    return std::nullopt;
  }
  std::unique_ptr<Lookout> new_lookout() override {
    return std::make_unique<ArrivalLookout>(search_);
  }

 private:
  Search& search_;
};

}  // namespace

std::unique_ptr<Goal> arrival_goal(Search& search) { return std::make_unique<ArrivalGoal>(search); }

}  // namespace latchtrace::hunt
