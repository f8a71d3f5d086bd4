#pragma once

#include <memory>
#include <string>

#include "base/error.hpp"
#include "workflows/bisect/commit_runner.hpp"

namespace latchtrace {

struct Ruling {
  CommitVerdict verdict = CommitVerdict::Good;
  std::string reason;  // as BisectResult::reason, or why it is skipped
};

// Learns from the two ends what to look for, and then looks for it in the commits between them.
class CommitJudge {
 public:
  CommitJudge(const BisectOptions& options, const Repository& repository, CommitRunner& runner)
      : options_(options), repository_(repository), runner_(runner) {}
  virtual ~CommitJudge() = default;

  // In this order. They throw if the ends cannot be told apart.
  virtual void take_good_end(const std::string& commit) = 0;
  virtual Ruling take_bad_end(const std::string& commit) = 0;
  // Throws an Error for a commit that cannot be judged.
  virtual Ruling judge(const std::string& commit) = 0;
  // Sets `judged_by`, and any `difference` of the last commit that was bad.
  virtual void explain(BisectResult& result) = 0;

 protected:
  // Names the end in any failure of `run`.
  template <class Run>
  auto at_end(const std::string& commit, std::string_view role, Run run) {
    try {
      return run();
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      fail("the {} commit, {}: {}", role, repository_.describe(commit), error.what());
    }
  }

  const BisectOptions& options_;
  const Repository& repository_;
  CommitRunner& runner_;
};

// By a run: its difference from the good end's, a case's expectations, or a crash.
std::unique_ptr<CommitJudge> judge_by_run(const BisectOptions& options,
                                          const Repository& repository, CommitRunner& runner);
// By the answers to the tests of `conform`.
std::unique_ptr<CommitJudge> judge_by_conformance(const BisectOptions& options,
                                                  const Repository& repository,
                                                  CommitRunner& runner);

}  // namespace latchtrace
