#include "workflows/conform/regression.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace::conform {

Regression::Regression(std::span<const TestResult> good, std::span<const TestResult> bad) {
  for (std::size_t i = 0; i < good.size(); ++i) {
    const ProgramTest& test = *good[i].test;
    const bool broke = !bad[i].breakdown.empty();
    const std::size_t checks_before = checks_.size();
    for (std::size_t n = 0; n < good[i].checks.size(); ++n) {
      if (!good[i].checks[n].wrong() && (broke || bad[i].checks[n].wrong()))
        checks_.emplace(test.name, test.checks[n].text);
    }
    if (checks_.size() == checks_before) continue;
    tests_.push_back(test);
    if (broke) broken_tests_.insert(test.name);
  }
}

std::string Regression::shown_by(std::span<const TestResult> results) const {
  std::string lines;
  std::string doubt;
  for (const TestResult& result : results) {
    const std::string& name = result.test->name;
    if (!result.breakdown.empty() && std::ranges::count(tests_, name, &ProgramTest::name) != 0)
      (broken_tests_.contains(name) ? lines : doubt) +=
          fmt::format("{}: {}\n", name, result.breakdown);
    for (const CheckResult& check : result.checks) {
      if (check.wrong() && checks_.contains({name, check.check->text}))
        lines += fmt::format("{}: {}\n", name, describe(check));
    }
  }
  if (lines.empty() && !doubt.empty()) fail("{}", trimmed(doubt));
  return std::string(trimmed(lines));
}

}  // namespace latchtrace::conform
