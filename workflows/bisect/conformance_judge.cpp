#include "base/text.hpp"
#include "workflows/bisect/judge.hpp"
#include "workflows/conform/regression.hpp"

namespace latchtrace {

namespace {

class ConformanceJudge : public CommitJudge {
 public:
  ConformanceJudge(const BisectOptions& options, const Repository& repository, CommitRunner& runner)
      : CommitJudge(options, repository, runner),
        machine_(machine_named(options.recording.machine)),
        tests_(conform::tests_for(
            machine_, options.conformance_tests.value_or(std::vector<std::string>()))) {}

  void take_good_end(const std::string& commit) override { good_ = test_end(commit, "good"); }

  Ruling take_bad_end(const std::string& commit) override {
    const std::vector<conform::TestResult> bad = test_end(commit, "bad");
    regression_ = std::make_unique<conform::Regression>(good_, bad);
    if (regression_->tests().empty()) {
      fail("there is nothing to bisect: {} passes every check that {} does",
           printable(options_.bad), printable(options_.good));
    }
    return ruling_on(bad);
  }

  Ruling judge(const std::string& commit) override {
    return ruling_on(runner_.run_tests(commit, machine_, regression_->tests()));
  }

  void explain(BisectResult& result) override { result.judged_by = "conformance"; }

 private:
  std::vector<conform::TestResult> test_end(const std::string& commit, std::string_view role) {
    return at_end(commit, role, [&] { return runner_.run_tests(commit, machine_, tests_); });
  }

  [[nodiscard]] Ruling ruling_on(std::span<const conform::TestResult> results) const {
    const std::string wrong_answers = regression_->shown_by(results);
    return {wrong_answers.empty() ? CommitVerdict::Good : CommitVerdict::Bad, wrong_answers};
  }

  const Machine& machine_;
  std::vector<conform::ProgramTest> tests_;
  std::vector<conform::TestResult> good_;
  std::unique_ptr<conform::Regression> regression_;
};

}  // namespace

std::unique_ptr<CommitJudge> judge_by_conformance(const BisectOptions& options,
                                                  const Repository& repository,
                                                  CommitRunner& runner) {
  if (options.recording.machine.empty()) fail("bisect --conform needs --machine");
  return std::make_unique<ConformanceJudge>(options, repository, runner);
}

}  // namespace latchtrace
