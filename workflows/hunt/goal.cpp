#include "workflows/hunt/goal.hpp"

namespace latchtrace::hunt {

namespace {

class NoGoal : public Goal {
 public:
  explicit NoGoal(Search& search) : search_(search) {}
  std::unique_ptr<Lookout> new_lookout() override { return std::make_unique<Lookout>(search_); }

 private:
  Search& search_;
};

}  // namespace

std::optional<std::uint64_t> Lookout::glance(Stand& stand, const Moves& moves, const Find& find,
                                             LiveRun& run) {
  run.restore(stand.run);
  const Halt halt = play_moves(run, moves, [](Halt) { return true; });
  stand.run = halt == Halt::FrameEnd ? run.save() : nullptr;
  const bool shows = find.kind == Find::Kind::Crash
                         ? halt == Halt::Crash
                         : find.kind == Find::Kind::Arrival && is_arrival(halt);
  return shows ? std::optional(run.last_frame().number) : std::nullopt;
}

std::unique_ptr<Goal> no_goal(Search& search) { return std::make_unique<NoGoal>(search); }

}  // namespace latchtrace::hunt
