#include <set>

#include "base/text.hpp"
#include "replayer/names.hpp"
#include "workflows/hunt/goal.hpp"
#include "workflows/hunt/hangs.hpp"

namespace latchtrace::hunt {

namespace {

// Two seconds, after which a program that has not looked at its input is worth a closer look.
constexpr std::uint32_t frames_to_seem_deaf = 100;

// What the jobs share. It does not change once the goal is prepared.
struct TroubleTest {
  Search& search;
  TroubleOptions options;
  std::set<std::pair<LintRule, Address>> needs_no_input;

  [[nodiscard]] std::optional<Find> judge(const Moves& moves, CancelToken cancel) const {
    const Trace run = record_moves(search.build, moves, cancel);
    const Summary& summary = run.summary();
    if (summary.stop.reason == StopReason::Crash)
      return Find{Find::Kind::Crash, summary.frames - 1, printable(summary.stop.detail)};
    std::vector<LintFinding> findings = lint(run, {.cancel = cancel});
    remove_silenced(findings, options.silences, run.header());
    std::erase_if(findings, [&](const LintFinding& finding) {
      return needs_no_input.contains({finding.rule, finding.at.pc});
    });
    if (findings.empty()) return std::nullopt;
    const std::uint64_t frame = findings.front().at.frame;
    return Find{.kind = Find::Kind::Lint, .frame = frame, .findings = std::move(findings)};
  }
};

class TroubleLookout : public Lookout {
 public:
  explicit TroubleLookout(const TroubleTest& test) : Lookout(test.search), test_(test) {}

  void review(const Try& attempt, LiveRun& run) override {
    Suspicion suspicion = Suspicion::Strong;
    if (attempt.halt != Halt::Crash) {
      // A mistake may depend on values alone, so now and then any try is looked at.
      constexpr std::uint64_t tries_to_a_sample = 64;
      if (!attempt.at_new_code && ++plain_tries_ % tries_to_a_sample != 0) return;
      suspicion =
          !attempt.at_new_code ? Suspicion::Routine
          : attempt.halt == Halt::FrameEnd && ignores_input(search(), run, frames_to_seem_deaf)
              ? Suspicion::Fair
              : Suspicion::Slight;
    }
    const std::lock_guard lock(search().mutex);
    search().suspects.add(suspicion, suspicion == Suspicion::Slight
                                         ? attempt.at_new_code.value_or(attempt.end)
                                         : attempt.end);
  }

  std::optional<Find> check(const Moves& moves, const NodePointer& /*way*/, LiveRun& run,
                            CancelToken cancel) override {
    std::optional<Find> find = test_.judge(moves, cancel);
    if (find || !test_.options.counts_hangs) return find;
    const std::optional<std::uint64_t> frame = frame_of_hang(search(), moves, run);
    if (!frame) return std::nullopt;
    return Find{
        Find::Kind::Hang, *frame,
        fmt::format("it last looks at its input in frame {}, and over a minute later is at {}",
                    *frame, place_name(search().build.names(), run.model().pc()))};
  }

  std::optional<std::uint64_t> glance_at_end(const Find& find, LiveRun& run) override {
    if (find.kind != Find::Kind::Hang) return std::nullopt;
    const std::uint64_t last = run.last_frame().number;
    return ignores_input(search(), run, frames_to_seem_deaf) ? std::optional(last) : std::nullopt;
  }
  [[nodiscard]] unsigned cost_of_check() const override { return 8; }

 private:
  const TroubleTest& test_;
  std::uint64_t plain_tries_ = 0;
};

class TroubleGoal : public Goal {
 public:
  TroubleGoal(Search& search, TroubleOptions options) : test_{search, std::move(options)} {}

  // What `lint` finds by itself must not end the search for what it cannot.
  std::optional<Finished> prepare(CancelToken cancel) override {
    const Moves moves = no_input(test_.search.build);
    std::optional<Find> find = test_.judge(moves, cancel);
    if (!find) return std::nullopt;
    if (find->kind == Find::Kind::Crash) return Finished{moves, *find};
    for (const LintFinding& finding : find->findings)
      test_.needs_no_input.emplace(finding.rule, finding.at.pc);
    without_input_ = {moves, std::move(*find)};
    return std::nullopt;
  }
  std::unique_ptr<Lookout> new_lookout() override {
    return std::make_unique<TroubleLookout>(test_);
  }
  std::optional<Finished> last_resort() override { return without_input_; }

 private:
  TroubleTest test_;
  std::optional<Finished> without_input_;
};

}  // namespace

std::unique_ptr<Goal> trouble_goal(Search& search, TroubleOptions options) {
  return std::make_unique<TroubleGoal>(search, std::move(options));
}

}  // namespace latchtrace::hunt
