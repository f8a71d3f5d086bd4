#pragma once

#include <set>
#include <string>
#include <vector>

#include "workflows/conform/test_runner.hpp"

namespace latchtrace::conform {

// What one version of an emulator gets right and a later one wrong. It judges those between them,
// whatever else they get wrong.
class Regression {
 public:
  Regression(std::span<const TestResult> good, std::span<const TestResult> bad);

  // Those that show it; none if there is no regression.
  [[nodiscard]] std::span<const ProgramTest> tests() const { return tests_; }

  // How these results show it, a line for each wrong answer, or nothing. Throws an Error if a test
  // that could have shown it broke down, as it does at neither end.
  [[nodiscard]] std::string shown_by(std::span<const TestResult> results) const;

 private:
  std::vector<ProgramTest> tests_;
  std::set<std::pair<std::string, std::string>> checks_;  // by test and text
  std::set<std::string> broken_tests_;
};

}  // namespace latchtrace::conform
