#include <algorithm>

#include "base/text.hpp"
#include "recorder/record.hpp"
#include "workflows/bisect/judge.hpp"
#include "workflows/compare.hpp"

namespace latchtrace {

namespace {

enum class Criterion : std::uint8_t { Difference, Expectations, Breakdown };

// The first expectation that fails, or else the first that could not be checked.
std::string failure_text(const CommitRun& run) {
  const auto failure = std::ranges::min_element(run.failures, {}, &golden::Failure::is_error);
  return failure == run.failures.end() ? "" : failure->what + ": " + failure->message;
}

bool fails_expectation(const CommitRun& run) {
  return !std::ranges::all_of(run.failures, &golden::Failure::is_error);
}

class RunJudge : public CommitJudge {
 public:
  using CommitJudge::CommitJudge;

  void take_good_end(const std::string& commit) override {
    CommitRun good = at_end(commit, "good", [&] { return runner_.run(commit); });
    if (!good.trace || !good.failures.empty()) {
      fail("the good commit, {}: {}", repository_.describe(commit),
           good.trace ? failure_text(good) : good.breakdown + good.exit);
    }
    const golden::Case& tested = runner_.tested();
    if (missed_until(tested.recording, good.trace->summary().stop) && tested.command.empty() &&
        !runner_.has_expectations()) {
      fail("the good commit's run never reaches '{}'", printable(tested.recording.until));
    }
    reference_ = std::move(good.trace);
    end_broke_.a = !good.breakdown.empty();
    good_end_succeeds_ = good.status == 0;
  }

  Ruling take_bad_end(const std::string& commit) override {
    CommitRun bad = at_end(commit, "bad", [&] { return runner_.run(commit); });
    if (good_end_succeeds_ && !bad.trace) failing_status_ = bad.status;
    if (!take_status(bad)) fail("the bad commit, {}: {}", repository_.describe(commit), bad.exit);
    choose_criterion(commit, bad);
    end_broke_.b = !bad.breakdown.empty();
    return condemn(std::move(bad));
  }

  Ruling judge(const std::string& commit) override {
    using enum CommitVerdict;
    CommitRun run = runner_.run(commit);
    if (!take_status(run)) return {Skipped, run.exit};
    if (broke_down(run) && !end_broke_.b) return {Skipped, run.breakdown};
    if (broke_down(run) || fails_expectation(run)) return condemn(std::move(run));
    if (!run.failures.empty()) return {Skipped, failure_text(run)};
    if (criterion_ == Criterion::Difference) {
      const DiffResult difference = compare(*reference_, *run.trace, false);
      if (difference.verdict == Verdict::Diverged) return condemn(std::move(run));
      if (!difference.complete && difference.compared_a <= instructions_to_see_)
        return {Skipped, "its run ends before the bad commit's diverges"};
    }
    last_good_ = std::move(run.trace);
    return {Good};
  }

  // The nearest good run differs from the bad one in the fewest harmless ways.
  void explain(BisectResult& result) override {
    result.judged_by = judged_by_;
    for (const std::optional<Trace>* good : {&last_good_, &reference_}) {
      if (!*good || !first_bad_ || result.difference) continue;
      try {
        DiffResult difference = compare(**good, *first_bad_, true);
        if (difference.verdict == Verdict::Diverged) result.difference = std::move(difference);
      } catch (const Interrupted&) {
        throw;
      } catch (const Error&) {  // the commit is found, whether or not its run can be aligned
      }
    }
  }

 private:
  // A panic or a sanitizer's report is a crash that shows only in the status. False if the run has
  // no trace for another reason.
  bool take_status(CommitRun& run) const {
    if (run.breakdown.empty() && run.status != 0 && run.status == failing_status_) {
      run.breakdown = run.exit;
    }
    return run.trace || !run.breakdown.empty();
  }

  void choose_criterion(const std::string& commit, CommitRun& bad) {
    if (runner_.has_expectations()) {
      criterion_ = Criterion::Expectations;
      judged_by_ = "expectations";
      if (broke_down(bad) || fails_expectation(bad)) return;
      if (!bad.failures.empty())
        fail("the bad commit, {}: {}", repository_.describe(commit), failure_text(bad));
      fail("there is nothing to bisect: {} meets the expectations of '{}' too",
           printable(options_.bad), printable(options_.case_name));
    }
    DiffResult difference;
    if (bad.trace) difference = compare_with_ends_in_mind(*bad.trace);
    if (difference.verdict != Verdict::Diverged && good_end_succeeds_ && bad.breakdown.empty()) {
      failing_status_ = bad.status;
      take_status(bad);
    }
    if (difference.verdict == Verdict::Diverged) {
      const std::optional<Point>& point = difference.first()->a;
      instructions_to_see_ = point ? point->instruction : 0;
      judged_by_ = diff_.only_latches ? "latches" : diff_.only_outputs ? "outputs" : "everything";
    } else if (broke_down(bad)) {
      criterion_ = Criterion::Breakdown;
      judged_by_ = "crash";
    } else {
      fail("there is nothing to bisect: the runs of {} and {} are {}{}", printable(options_.good),
           printable(options_.bad), name_of(difference.verdict),
           difference.complete ? "" : " as far as both go");
    }
  }

  // Where the outputs differ, a commit that changes only the inside of the program is not to blame.
  // One program on an emulator's history has no such commits.
  DiffResult compare_with_ends_in_mind(const Trace& bad) {
    DiffResult difference = compare(*reference_, bad, false);
    if (!difference.outputs.agree() && difference.mode == DiffMode::Aligned && !diff_.only_latches)
      diff_.only_outputs = true;
    return difference;
  }

  // A crash that the good end has too, once its trace is written, tells nothing.
  [[nodiscard]] bool broke_down(const CommitRun& run) const {
    return !run.trace || (!run.breakdown.empty() && !end_broke_.a);
  }

  [[nodiscard]] DiffResult compare(const Trace& a, const Trace& b, bool explains) const {
    DiffOptions diff = diff_;
    diff.explain = explains;
    diff.roms = {runner_.tested().recording.roms, runner_.tested().recording.roms};
    diff.progress.cancel = options_.cancel;
    return Comparison(a, b, diff).result();
  }

  Ruling condemn(CommitRun run) {
    Ruling ruling{CommitVerdict::Bad, broke_down(run) ? run.breakdown : failure_text(run)};
    first_bad_ = std::move(run.trace);
    return ruling;
  }

  // What the two ends showed to look for.
  Criterion criterion_ = Criterion::Difference;
  std::string_view judged_by_;
  DiffOptions diff_ = runner_.tested().diff;
  Both<bool> end_broke_{};  // the good one, and the bad
  bool good_end_succeeds_ = false;
  // Of the bad end's recording command, if nothing else tells the ends apart.
  int failing_status_ = 0;

  std::optional<Trace> reference_;
  std::optional<Trace> last_good_;
  std::optional<Trace> first_bad_;
  std::uint64_t instructions_to_see_ = 0;  // of the reference, before a run can be called good
};

}  // namespace

std::unique_ptr<CommitJudge> judge_by_run(const BisectOptions& options,
                                          const Repository& repository, CommitRunner& runner) {
  return std::make_unique<RunJudge>(options, repository, runner);
}

}  // namespace latchtrace
