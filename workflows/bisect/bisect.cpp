#include "workflows/bisect/bisect.hpp"

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "recorder/record.hpp"
#include "workflows/bisect/commit_runner.hpp"
#include "workflows/compare.hpp"
#include "workflows/conform/regression.hpp"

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

class Bisection {
 public:
  Bisection(const BisectOptions& options, const std::function<void(const Trial&)>& tried)
      : options_(options),
        tried_(tried),
        until_cleaned_up_(options.cancel),
        repository_(options.folder, options.cancel),
        good_(repository_.commit_named(options.good)),
        bad_(repository_.commit_named(options.bad)),
        worktree_(repository_, bad_),
        runner_(options, worktree_),
        diff_(runner_.tested().diff) {}

  BisectResult run() {
    if (good_ == bad_) fail("the good and the bad commit are the same");
    clear_abandoned_worktrees(repository_);
    options_.conformance_tests ? test_ends(*options_.conformance_tests) : compare_ends();
    tell_git({"bisect", "start", "--no-checkout", bad_, good_, "--"});
    for (;;) {
      const std::string commit = worktree_.git({"rev-parse", "BISECT_HEAD"});
      const auto is_it = [&](const Trial& trial) { return trial.commit.hash == commit; };
      if (std::ranges::any_of(result_.trials, is_it)) break;  // git has nothing more to ask
      tell_git({"bisect", std::string(name_of(judge(commit))), commit});
    }
    list_candidates();
    explain();
    return std::move(result_);
  }

 private:
  void test_ends(const std::vector<std::string>& names) {
    if (options_.recording.machine.empty()) fail("bisect --conform needs --machine");
    const Machine& machine = machine_named(options_.recording.machine);
    const std::vector<conform::ProgramTest> tests = conform::tests_for(machine, names);
    const auto run_tests = [&](const std::string& commit) {
      return runner_.run_tests(commit, machine, tests);
    };
    const std::vector<conform::TestResult> good = at_end(good_, "good", run_tests);
    note(good_, CommitVerdict::Good);
    const std::vector<conform::TestResult> bad = at_end(bad_, "bad", run_tests);
    const conform::Regression& regression = regression_.emplace(good, bad);
    if (regression.tests().empty()) {
      fail("there is nothing to bisect: {} passes every check that {} does",
           printable(options_.bad), printable(options_.good));
    }
    result_.judged_by = "conformance";
    judge_tests(bad_, regression.shown_by(bad));
  }

  CommitVerdict judge_tests(const std::string& commit, const std::string& wrong_answers) {
    if (wrong_answers.empty()) return note(commit, CommitVerdict::Good);
    result_.reason = wrong_answers;
    bad_ = commit;
    return note(bad_, CommitVerdict::Bad, wrong_answers.substr(0, wrong_answers.find('\n')));
  }

  void compare_ends() {
    const auto run_commit = [&](const std::string& commit) { return runner_.run(commit); };
    CommitRun good = at_end(good_, "good", run_commit);
    if (!good.trace || !good.failures.empty()) {
      fail("the good commit, {}: {}", repository_.describe(good_),
           good.trace ? failure_text(good) : good.breakdown + good.exit);
    }
    const golden::Case& tested = runner_.tested();
    if (missed_until(tested.recording, good.trace->summary().stop) && tested.command.empty() &&
        !runner_.has_expectations()) {
      fail("the good commit's run never reaches '{}'", printable(tested.recording.until));
    }
    reference_ = std::move(good.trace);
    note(good_, CommitVerdict::Good);

    CommitRun bad = at_end(bad_, "bad", run_commit);
    end_broke_.a = !good.breakdown.empty();
    if (good.status == 0 && !bad.trace) failing_status_ = bad.status;
    if (!take_status(bad)) fail("the bad commit, {}: {}", repository_.describe(bad_), bad.exit);
    choose_criterion(bad, good.status == 0);
    end_broke_.b = !bad.breakdown.empty();
    note_bad(bad_, std::move(bad));
  }

  // A panic or a sanitizer's report is a crash that shows only in the status. False if the run has
  // no trace for another reason.
  bool take_status(CommitRun& run) const {
    if (run.breakdown.empty() && run.status != 0 && run.status == failing_status_) {
      run.breakdown = run.exit;
    }
    return run.trace || !run.breakdown.empty();
  }

  void choose_criterion(CommitRun& bad, bool good_end_succeeds) {
    if (runner_.has_expectations()) {
      criterion_ = Criterion::Expectations;
      result_.judged_by = "expectations";
      if (broke_down(bad) || fails_expectation(bad)) return;
      if (!bad.failures.empty())
        fail("the bad commit, {}: {}", repository_.describe(bad_), failure_text(bad));
      fail("there is nothing to bisect: {} meets the expectations of '{}' too",
           printable(options_.bad), printable(options_.case_name));
    }
    DiffResult difference;
    if (bad.trace) difference = compare_with_ends_in_mind(*bad.trace);
    if (difference.verdict != Verdict::Diverged && good_end_succeeds && bad.breakdown.empty()) {
      failing_status_ = bad.status;
      take_status(bad);
    }
    if (difference.verdict == Verdict::Diverged) {
      const std::optional<Point>& point = difference.first()->a;
      instructions_to_see_ = point ? point->instruction : 0;
      result_.judged_by = diff_.only_latches   ? "latches"
                          : diff_.only_outputs ? "outputs"
                                               : "everything";
    } else if (broke_down(bad)) {
      criterion_ = Criterion::Breakdown;
      result_.judged_by = "crash";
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

  template <class Run>
  std::invoke_result_t<Run, std::string> at_end(const std::string& commit, std::string_view role,
                                                Run run) {
    try {
      return run(commit);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      fail("the {} commit, {}: {}", role, repository_.describe(commit), error.what());
    }
  }

  // A crash that the good end has too, once its trace is written, tells nothing.
  [[nodiscard]] bool broke_down(const CommitRun& run) const {
    return !run.trace || (!run.breakdown.empty() && !end_broke_.a);
  }

  CommitVerdict judge(const std::string& commit) {
    try {
      if (regression_) {
        const Machine& machine = machine_named(options_.recording.machine);
        return judge_tests(commit, regression_->shown_by(
                                       runner_.run_tests(commit, machine, regression_->tests())));
      }
      CommitRun run = runner_.run(commit);
      if (!take_status(run)) return note(commit, CommitVerdict::Skipped, run.exit);
      if (broke_down(run) && !end_broke_.b)
        return note(commit, CommitVerdict::Skipped, run.breakdown);
      if (broke_down(run) || fails_expectation(run)) return note_bad(commit, std::move(run));
      if (!run.failures.empty()) return note(commit, CommitVerdict::Skipped, failure_text(run));
      if (criterion_ == Criterion::Difference) {
        const DiffResult difference = compare(*reference_, *run.trace, false);
        if (difference.verdict == Verdict::Diverged) return note_bad(commit, std::move(run));
        if (!difference.complete && difference.compared_a <= instructions_to_see_) {
          return note(commit, CommitVerdict::Skipped,
                      "its run ends before the bad commit's diverges");
        }
      }
      last_good_ = std::move(run.trace);
      return note(commit, CommitVerdict::Good);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      return note(commit, CommitVerdict::Skipped, error.what());
    }
  }

  [[nodiscard]] DiffResult compare(const Trace& a, const Trace& b, bool explains) const {
    DiffOptions diff = diff_;
    diff.explain = explains;
    diff.roms = {runner_.tested().recording.roms, runner_.tested().recording.roms};
    diff.progress.cancel = options_.cancel;
    return Comparison(a, b, diff).result();
  }

  CommitVerdict note_bad(const std::string& commit, CommitRun run) {
    result_.reason = broke_down(run) ? run.breakdown : failure_text(run);
    first_bad_ = std::move(run.trace);
    bad_ = commit;
    return note(bad_, CommitVerdict::Bad, result_.reason);
  }

  CommitVerdict note(const std::string& commit, CommitVerdict verdict, std::string reason = {}) {
    result_.trials.push_back({{commit, repository_.describe(commit)}, verdict, std::move(reason)});
    if (tried_) tried_(result_.trials.back());
    return verdict;
  }

  void tell_git(const std::vector<std::string>& arguments) {
    constexpr int only_skipped_commits_left = 2;
    const ProcessResult answer = worktree_.try_git(arguments);
    if (answer.status == 0 || answer.status == only_skipped_commits_left) return;
    fail("git cannot bisect from {} to {}: {}", printable(options_.good), printable(options_.bad),
         answer.failure());
  }

  void list_candidates() {
    std::vector<std::string> arguments{"rev-list", "--topo-order", "--reverse", bad_, "--not"};
    for (const Trial& trial : result_.trials) {
      if (trial.verdict == CommitVerdict::Good) arguments.push_back(trial.commit.hash);
    }
    arguments.emplace_back("--");
    std::istringstream hashes(worktree_.git(arguments));
    for (std::string hash; hashes >> hash;) {
      result_.candidates.push_back({hash, repository_.describe(hash)});
    }
  }

  // The nearest good run differs from the bad one in the fewest harmless ways.
  void explain() {
    for (const std::optional<Trace>* good : {&last_good_, &reference_}) {
      if (!*good || !first_bad_ || result_.difference) continue;
      try {
        DiffResult difference = compare(**good, *first_bad_, true);
        if (difference.verdict == Verdict::Diverged) result_.difference = std::move(difference);
      } catch (const Interrupted&) {
        throw;
      } catch (const Error&) {  // the commit is found, whether or not its run can be aligned
      }
    }
  }

  const BisectOptions& options_;
  const std::function<void(const Trial&)>& tried_;
  const Interruptible until_cleaned_up_;
  const Repository repository_;
  const std::string good_;
  std::string bad_;  // the earliest known
  Worktree worktree_;
  CommitRunner runner_;

  // What the two ends showed to look for.
  Criterion criterion_ = Criterion::Difference;
  std::optional<conform::Regression> regression_;  // in place of a criterion
  DiffOptions diff_;
  Both<bool> end_broke_{};  // the good one, and the bad
  int failing_status_ =
      0;  // of the bad end's recording command, if nothing else tells the ends apart

  std::optional<Trace> reference_;
  std::optional<Trace> last_good_;
  std::optional<Trace> first_bad_;
  std::uint64_t instructions_to_see_ = 0;  // of the reference, before a run can be called good
  BisectResult result_;
};

}  // namespace

std::string_view name_of(CommitVerdict verdict) {
  constexpr std::string_view names[] = {"good", "bad", "skip"};
  return names[static_cast<std::size_t>(verdict)];
}

BisectResult bisect(const BisectOptions& options, const std::function<void(const Trial&)>& tried) {
  const bool has_program = !options.program.empty();
  if (has_program == !options.record.empty() && (has_program || options.case_name.empty())) {
    fail(
        "bisect needs either --program, for a program's history, or --record, for an emulator's, "
        "or else --case");
  }
  return Bisection(options, tried).run();
}

}  // namespace latchtrace
