#include "workflows/bisect/bisect.hpp"

#include <algorithm>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "recorder/record.hpp"
#include "workflows/bisect/worktree.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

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
        worktree_(repository_, scratch_.path() / "checkout" / repository_.top().filename(), bad_) {}

  BisectResult run() {
    if (good_ == bad_) fail("the good and the bad commit are the same");
    compare_ends();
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
  void compare_ends() {
    reference_ = run_of_end(good_, "good");
    if (missed_until(options_.recording, reference_->summary().stop) && options_.record.empty()) {
      fail("the good commit's run never reaches '{}'", printable(options_.recording.until));
    }
    note(good_, CommitVerdict::Good);
    first_bad_ = run_of_end(bad_, "bad");
    const DiffResult difference = compare(*reference_, *first_bad_);
    if (difference.verdict != Verdict::Diverged) {
      fail("there is nothing to bisect: the runs of {} and {} are {}{}", printable(options_.good),
           printable(options_.bad), name_of(difference.verdict),
           difference.complete ? "" : " as far as both go");
    }
    const std::optional<Point>& point = difference.first()->a;
    instructions_to_see_ = point ? point->instruction : 0;
    note(bad_, CommitVerdict::Bad);
  }

  Trace run_of_end(const std::string& commit, std::string_view role) {
    try {
      return run_of(commit);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      fail("the {} commit, {}: {}", role, repository_.describe(commit), error.what());
    }
  }

  CommitVerdict judge(const std::string& commit) {
    try {
      Trace run = run_of(commit);
      const DiffResult difference = compare(*reference_, run);
      if (difference.verdict == Verdict::Diverged) {
        first_bad_ = std::move(run);
        bad_ = commit;
        return note(commit, CommitVerdict::Bad);
      }
      if (!difference.complete && difference.compared_a <= instructions_to_see_) {
        return note(commit, CommitVerdict::Skipped,
                    "its run ends before the bad commit's diverges");
      }
      last_good_ = std::move(run);
      return note(commit, CommitVerdict::Good);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      return note(commit, CommitVerdict::Skipped, error.what());
    }
  }

  Trace run_of(const std::string& commit) {
    worktree_.check_out(commit);
    if (!options_.incremental) worktree_.remove_untracked_files();
    if (!options_.build.empty()) {
      const ProcessResult build = run_process(worktree_.command(options_.build));
      if (build.status != 0) fail("the build failed: {}", build.failure());
    }
    const fs::path path = scratch_.path() / "run.ltr";
    if (options_.record.empty()) {
      record_program(path);
    } else {
      record_by_command(worktree_.command(options_.record), options_.recording.machine, path);
    }
    constexpr std::size_t short_hash_size = 8;
    Trace run(path, commit.substr(0, short_hash_size));
    fs::remove(path);
    return run;
  }

  // Symbols come from each build; the input script and the ROMs are the user's, for all commits.
  void record_program(const fs::path& output) {
    const fs::path program = worktree_.place_of(options_.program);
    if (!fs::exists(program)) fail("the build made no {}", printable(options_.program));
    RecordOptions recording = options_.recording;
    for (std::string& symbols : recording.symbols) symbols = worktree_.place_of(symbols);
    try {
      record_to_file(program, recording, output, {.cancel = options_.cancel});
    } catch (const Interrupted&) {
      throw Interrupted("interrupted");  // its partial trace goes with the scratch folder
    }
  }

  [[nodiscard]] DiffResult compare(const Trace& a, const Trace& b, bool explains = false) const {
    DiffOptions diff = options_.diff;
    diff.explain = explains;
    diff.progress.cancel = options_.cancel;
    return diff_traces(a, b, diff);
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
    if (last_good_) result_.difference = compare(*last_good_, *first_bad_, true);
    if (result_.difference.verdict != Verdict::Diverged) {
      result_.difference = compare(*reference_, *first_bad_, true);
    }
  }

  const BisectOptions& options_;
  const std::function<void(const Trial&)>& tried_;
  const Interruptible until_cleaned_up_;
  const Repository repository_;
  const std::string good_;
  std::string bad_;  // the earliest known
  const ScratchFolder scratch_;
  Worktree worktree_;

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
  if (options.program.empty() == options.record.empty()) {
    fail("bisect needs either --program, for a program's history, or --record, for an emulator's");
  }
  return Bisection(options, tried).run();
}

}  // namespace latchtrace
