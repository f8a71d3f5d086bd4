#pragma once

#include <optional>
#include <string>

#include "workflows/bisect/bisect.hpp"
#include "workflows/bisect/worktree.hpp"
#include "workflows/conform/test_runner.hpp"
#include "workflows/golden/failure.hpp"

namespace latchtrace {

struct CommitRun {
  std::optional<Trace> trace;  // may be missing after a breakdown, or a status other than 0
  std::string breakdown;       // how the program or emulator crashed or timed out, or empty
  int status = 0;              // of the recording command
  std::string exit;            // what to say of that status, or of a missing log
  std::vector<golden::Failure> failures;  // of the case's expectations
};

// Builds and runs commits in a worktree, as the options and the suite's case say.
class CommitRunner {
 public:
  CommitRunner(const BisectOptions& options, Worktree& worktree);

  // Throws an Error for a commit that cannot be judged, such as one that does not build.
  CommitRun run(const std::string& commit);
  std::vector<conform::TestResult> run_tests(const std::string& commit, const Machine& machine,
                                             std::span<const conform::ProgramTest> tests);

  // With the options of the command line in place of its own, and its program in the worktree.
  [[nodiscard]] const golden::Case& tested() const { return tested_; }
  [[nodiscard]] bool has_expectations() const { return tested_.expect.judge_the_run(); }

 private:
  void take_case();
  void build(const std::string& commit);
  void record(const std::filesystem::path& output, CommitRun& run);

  const BisectOptions& options_;
  Worktree& worktree_;
  golden::Suite suite_;
  golden::Case tested_;
  std::string program_name_;  // as the user knows it
};

}  // namespace latchtrace
