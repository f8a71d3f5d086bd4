#pragma once

#include <functional>
#include <optional>

#include "workflows/conform/catalogue.hpp"
#include "workflows/process.hpp"

namespace latchtrace::conform {

struct CheckResult {
  const Check* check = nullptr;
  Answer answer = 0;
  bool known = false;  // it is wrong in the way that was accepted

  [[nodiscard]] bool wrong() const { return answer != check->expected; }
};

enum class TestOutcome : std::uint8_t { Passed, Known, Failed };

// "passed", "known", "failed"
std::string_view name_of(TestOutcome outcome);

struct TestResult {
  const ProgramTest* test = nullptr;
  std::vector<CheckResult> checks;  // all of the test's, or none
  std::string breakdown;            // why there are none
  bool known_breakdown = false;
  double seconds = 0;

  [[nodiscard]] TestOutcome outcome() const;
};

// "lda abs: expected 4, got 5"
std::string describe(const CheckResult& result);
// A line for the breakdown or for each wrong answer.
std::string details_of(const TestResult& result);

struct Emulator {
  const Machine* machine = nullptr;
  Process command;             // which logs $LATCHTRACE_PROGRAM to $LATCHTRACE_OUT
  std::string layout;          // of its logs, as `--layout` says
  std::size_t jobs = 1;        // runs at once
  std::filesystem::path keep;  // a folder for the files of the tests that fail, or empty
};

// `finished` hears of the tests in their own order, and may mark what is known. Throws an Error if
// the command gives no log, or one in which the test does not run.
std::vector<TestResult> run_tests(const Emulator& emulator, std::span<const ProgramTest> tests,
                                  const std::function<void(TestResult&)>& finished = {});

}  // namespace latchtrace::conform
