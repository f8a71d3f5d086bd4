#include "workflows/golden/runner.hpp"
#include "workflows/junit.hpp"

namespace latchtrace::golden {

std::string junit_report(const Suite& suite, std::span<const CaseResult> results) {
  std::vector<JunitCase> cases;
  for (const CaseResult& result : results) {
    cases.push_back({result.tested->name, result.seconds, details_of(result, false)});
    if (result.failures.empty()) continue;
    const Failure& first = result.failures.front();
    cases.back().problem =
        JunitCase::Problem{result.outcome == Outcome::Error, first.what, first.message};
  }
  return junit_xml(suite.file, cases);
}

}  // namespace latchtrace::golden
