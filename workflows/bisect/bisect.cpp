#include "workflows/bisect/bisect.hpp"

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "workflows/bisect/judge.hpp"

namespace latchtrace {

namespace {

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
        judge_((options.conformance_tests ? judge_by_conformance : judge_by_run)(
            options, repository_, runner_)) {}

  BisectResult run() {
    if (good_ == bad_) fail("the good and the bad commit are the same");
    clear_abandoned_worktrees(repository_);
    judge_->take_good_end(good_);
    note(good_, {});
    note(bad_, judge_->take_bad_end(bad_));
    tell_git({"bisect", "start", "--no-checkout", bad_, good_, "--"});
    for (;;) {
      const std::string commit = worktree_.git({"rev-parse", "BISECT_HEAD"});
      const auto is_it = [&](const Trial& trial) { return trial.commit.hash == commit; };
      if (std::ranges::any_of(result_.trials, is_it)) break;  // git has nothing more to ask
      tell_git({"bisect", std::string(name_of(note(commit, judge(commit)))), commit});
    }
    list_candidates();
    judge_->explain(result_);
    return std::move(result_);
  }

 private:
  Ruling judge(const std::string& commit) {
    try {
      return judge_->judge(commit);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      return {CommitVerdict::Skipped, error.what()};
    }
  }

  CommitVerdict note(const std::string& commit, const Ruling& ruling) {
    std::string reason = ruling.reason;
    if (ruling.verdict == CommitVerdict::Bad) {
      bad_ = commit;
      result_.reason = reason;
      if (options_.conformance_tests) reason = reason.substr(0, reason.find('\n'));
    }
    result_.trials.push_back({{commit, repository_.describe(commit)}, ruling.verdict, reason});
    if (tried_) tried_(result_.trials.back());
    return ruling.verdict;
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

  const BisectOptions& options_;
  const std::function<void(const Trial&)>& tried_;
  const Interruptible until_cleaned_up_;
  const Repository repository_;
  const std::string good_;
  std::string bad_;  // the earliest known
  Worktree worktree_;
  CommitRunner runner_;

  std::unique_ptr<CommitJudge> judge_;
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
