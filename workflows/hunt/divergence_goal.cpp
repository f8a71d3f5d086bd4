#include <bit>

#include "workflows/compare.hpp"
#include "workflows/hunt/goal.hpp"
#include "workflows/hunt/twin.hpp"

namespace latchtrace::hunt {

namespace {

// In which most changes show, if they do at all. Later tries are compared only now and then.
constexpr std::uint64_t frames_soon_after_target = 64;

// In the first build's frames.
std::uint64_t frame_of(const DiffResult& result) {
  if (result.outputs.first) return result.outputs.first->frame.a;
  const Finding& first = *result.first();
  return (first.a ? first.a : first.b).value_or(Point{}).frame;
}

std::size_t count_of(const ChanceSources& sources) {
  return sources.a.reads.size() + sources.a.readers.size();
}

// Two runs of one script, and what `diff` makes of them.
struct JudgedPair {
  JudgedPair(const Both<const Build*>& builds, const Moves& moves, const DiffOptions& options)
      : script(builds.a->script_of(moves)),
        runs(open_runs(script.given_to(*builds.a), script.given_to(*builds.b), options.progress)),
        comparison(runs.first, runs.second, options) {}

  [[nodiscard]] std::optional<Find> find() const {
    const DiffResult& result = comparison.result();
    if (result.verdict != Verdict::Diverged) return std::nullopt;
    return Find{.kind = Find::Kind::Divergence, .frame = frame_of(result), .diff = result};
  }

  ScriptFile script;
  std::pair<Trace, Trace> runs;
  Comparison comparison;
};

class DivergenceGoal : public Goal {
 public:
  DivergenceGoal(Search& shared, const Build& second, DiffOptions options)
      : search(shared),
        builds{&shared.build, &second},
        second_code(second.names()),
        options_(std::move(options)) {}

  std::optional<Finished> prepare(CancelToken cancel) override {
    const Moves moves = no_input(search.build);
    const JudgedPair pair(builds, moves, options_with(cancel, false));
    never_ran_ = pair.comparison.result().changes->never_ran;
    if (std::optional<Find> find = pair.find()) return Finished{moves, std::move(*find)};
    if (!builds.b->start()) return std::nullopt;
    Both<Targets> targets = targets_of_edits(pair.runs.first, pair.runs.second);
    search.steer_for(std::move(targets.a));
    for (const Address pc : targets.b.instructions) second_code.mark_target(pc);
    search.tree.set_twin(*search.tree.root(), builds.b->start(), false);
    learn_from(pair, cancel);
    return std::nullopt;
  }

  std::unique_ptr<Lookout> new_lookout() override;

  void explain(Finished& finished, CancelToken cancel) override {
    if (auto find = JudgedPair(builds, finished.moves, options_with(cancel, true)).find())
      finished.find = std::move(*find);
  }

  std::optional<std::vector<Unreached>> never_ran() override {
    std::vector<Unreached> places = never_ran_;
    std::erase_if(places, [&](const Unreached& place) {
      const CodeMap& code = place.side == Side::A ? search.code : second_code;
      return std::ranges::all_of(place.ranges, [&](AddressRange range) {
        // Of code that only a pointer leads to, just the byte that differs is known.
        const Address reach = place.is_code ? 0 : std::min<Address>(range.first, 2);
        for (Address pc = range.first - reach; pc <= range.last; ++pc) {
          if (code.has_run(pc)) return true;
        }
        return false;
      });
    });
    return places;
  }

  [[nodiscard]] DiffOptions options_with(CancelToken cancel, bool explain) const {
    DiffOptions options = options_;
    options.explain = explain;
    options.progress = {.cancel = cancel};
    return options;
  }

  // Which changes ran, and where the builds take random numbers.
  void learn_from(const JudgedPair& pair, CancelToken cancel) {
    const DiffResult& result = pair.comparison.result();
    std::shared_ptr<const ChanceSources> found;
    if (std::ranges::count(result.outputs.waivers, WaiverRule::Random, &Waiver::rule) != 0) {
      found = std::make_shared<ChanceSources>(chance_sources(pair.comparison, cancel));
    }
    const std::lock_guard lock(search.mutex);
    std::erase_if(never_ran_, [&](const Unreached& place) {
      return std::ranges::none_of(result.changes->never_ran, [&](const Unreached& still) {
        return still.side == place.side && (place.symbol.empty() ? still.address == place.address
                                                                 : still.symbol == place.symbol);
      });
    });
    if (!found || count_of(*found) <= count_of(*sources)) return;
    sources = found;
    search.tree.forget_twins();
  }

  Search& search;
  const Both<const Build*> builds;
  CodeMap second_code;
  std::atomic<std::uint64_t> tries_at_targets = 0;
  std::shared_ptr<const ChanceSources> sources = std::make_shared<ChanceSources>();  // locked

 private:
  DiffOptions options_;
  std::vector<Unreached> never_ran_;  // locked
};

class DivergenceLookout : public Lookout {
 public:
  explicit DivergenceLookout(DivergenceGoal& goal)
      : Lookout(goal.search),
        goal_(goal),
        twin_(*goal.builds.a, *goal.builds.b, goal.second_code) {}

  void begin(const Try& attempt, LiveRun& run) override {
    take_.reset();
    is_soon_after_target_ =
        attempt.start->target_run &&
        attempt.start->length - attempt.start->target_run->length < frames_soon_after_target;
    if (is_soon_after_target_ && !last_twin_to(attempt.start).differs)
      take_.emplace(run, sources());
  }
  void after_frame(LiveRun& run, Halt halt) override {
    if (take_) take_->after_frame(run, halt);
  }

  void review(const Try& attempt, LiveRun& run) override {
    // The same edit may do nothing with most values, so it is checked again ever more seldom.
    const bool is_sample = attempt.ran_target && std::has_single_bit(++goal_.tries_at_targets);
    const std::optional<TwinDifference> difference =
        wants_twin(attempt) ? follow(attempt, run) : std::nullopt;
    const bool is_new_in_twin =
        difference && std::ranges::any_of(difference->news.exits, [&](Address pc) {
          return goal_.second_code.is_target(pc);
        });

    const std::lock_guard lock(search().mutex);
    Suspects& suspects = search().suspects;
    if (difference && difference->first) {
      suspects.add(difference->lasts ? Suspicion::Strong : Suspicion::Slight,
                   {attempt.start, first_frames_of(attempt.moves, difference->frames)});
    }
    if (difference && difference->lasts) return;
    if (attempt.at_new_target_code || is_new_in_twin || is_sample) {
      suspects.add(Suspicion::Fair, attempt.at_new_target_code.value_or(attempt.end));
    } else if (may_have_parted(attempt) &&
               (attempt.at_new_code || (!difference && attempt.start->target_run))) {
      suspects.add(Suspicion::Routine, attempt.at_new_code.value_or(attempt.end));
    }
  }

  std::optional<Find> check(const Moves& moves, const NodePointer& way, LiveRun& /*run*/,
                            CancelToken cancel) override {
    const JudgedPair pair(goal_.builds, moves, goal_.options_with(cancel, false));
    goal_.learn_from(pair, cancel);
    std::optional<Find> find = pair.find();
    if (!find && way && &pair.comparison.run(Side::B) != &pair.runs.second)
      bring_in_step(pair.comparison, way);
    return find;
  }

  std::optional<std::uint64_t> glance(Stand& stand, const Moves& moves, const Find& /*find*/,
                                      LiveRun& run) override {
    const std::uint64_t began = stand.run->frame;
    const Take take = take_of(run, stand.run, moves);
    if (const auto first = twin_.follow(take, stand.twin, moves).first) return began + *first;
    stand = take.has_ended() ? Stand{} : Stand{run.save(), twin_.save()};
    return std::nullopt;
  }
  [[nodiscard]] Stand first_stand() const override {
    return {goal_.builds.a->start(), goal_.builds.b->start()};
  }
  [[nodiscard]] unsigned cost_of_check() const override { return 10; }
  [[nodiscard]] unsigned cost_of_glance() const override { return 3; }

 private:
  // The last node on a way whose twin has been run.
  struct KnownTwin {
    Both<SavedRunPointer> states;
    bool differs = false;
    Moves since;
  };

  KnownTwin last_twin_to(const NodePointer& node) {
    const std::lock_guard lock(search().mutex);
    const Node* known = node.get();
    while (known->way.from && !known->twin && !known->twin_differs) known = known->way.from.get();
    return {{known->state, known->twin}, !known->twin, Way{node}.moves_since(known)};
  }

  std::shared_ptr<const ChanceSources> sources() {
    const std::lock_guard lock(search().mutex);
    return goal_.sources;
  }

  // Edited data, and code that is packed or loaded later, is not among the targets.
  [[nodiscard]] bool may_have_parted(const Try& attempt) const {
    return attempt.start->target_run || attempt.ran_target || !search().targets.are_all;
  }

  bool wants_twin(const Try& attempt) {
    constexpr std::uint64_t tries_to_a_sample = 16;
    return is_soon_after_target_ || attempt.ran_target ||
           (may_have_parted(attempt) &&
            (attempt.at_new_code || ++plain_tries_ % tries_to_a_sample == 0));
  }

  Take take_of(LiveRun& run, const SavedRunPointer& start, const Moves& moves) {
    run.restore(start);
    Take take(run, sources());
    play_moves(run, moves, [&](Halt halt) {
      take.after_frame(run, halt);
      return true;
    });
    return take;
  }

  // Nothing if the twin was known to differ at the try's start.
  std::optional<TwinDifference> follow(const Try& attempt, LiveRun& run) {
    KnownTwin known = last_twin_to(attempt.start);
    if (known.differs) return std::nullopt;
    TwinDifference before;
    if (!known.since.empty()) {
      before = twin_.follow(take_of(run, known.states.a, known.since), known.states.b, known.since);
      known.states = {run.save(), before.lasts ? nullptr : twin_.save()};
      const std::lock_guard lock(search().mutex);
      search().tree.set_twin(*attempt.start, known.states.b, before.lasts);
      before.frames = 0;
      if (before.lasts) return before;
    }
    if (!take_) take_ = take_of(run, known.states.a, attempt.moves);
    std::vector<std::uint64_t> stops;
    stops.reserve(attempt.kept.size());
    for (const NodePointer& node : attempt.kept)
      stops.push_back(node->length - attempt.start->length);
    TwinDifference difference = twin_.follow(*take_, known.states.b, attempt.moves, stops);
    const std::lock_guard lock(search().mutex);
    for (std::size_t n = 0; n < difference.states.size(); ++n)
      search().tree.set_twin(*attempt.kept[n], difference.states[n], false);
    if (!difference.first) difference.first = before.first;
    std::ranges::copy(before.news.exits, std::back_inserter(difference.news.exits));
    return difference;
  }

  // `diff` has got the second build past a lag or another random seed. The twins along that way
  // take their states from its run, so that tries from there on can be compared again.
  void bring_in_step(const Comparison& comparison, const NodePointer& way) {
    std::vector<Node*> nodes;
    std::vector<std::uint64_t> frames;
    {
      const std::lock_guard lock(search().mutex);
      for (Node* node = way.get(); node->way.from; node = node->way.from.get()) {
        const SavedRunPointer& state = node->state;
        if (!state) continue;
        nodes.push_back(node);
        const std::int64_t lag = lag_at(comparison.result().outputs.lags, state->frame);
        frames.push_back(std::max<std::int64_t>(static_cast<std::int64_t>(state->frame) + lag, 0));
      }
    }
    std::ranges::reverse(nodes);
    std::ranges::reverse(frames);
    const std::vector<SavedRunPointer> states = twin_.states_in(comparison.run(Side::B), frames);
    const std::lock_guard lock(search().mutex);
    for (std::size_t n = 0; n < states.size(); ++n)
      search().tree.set_twin(*nodes[n], states[n], false);
  }

  DivergenceGoal& goal_;
  Twin twin_;
  std::optional<Take> take_;
  bool is_soon_after_target_ = false;
  std::uint64_t plain_tries_ = 0;
};

std::unique_ptr<Lookout> DivergenceGoal::new_lookout() {
  return std::make_unique<DivergenceLookout>(*this);
}

}  // namespace

std::unique_ptr<Goal> divergence_goal(Search& search, const Build& second, DiffOptions options) {
  return std::make_unique<DivergenceGoal>(search, second, std::move(options));
}

}  // namespace latchtrace::hunt
