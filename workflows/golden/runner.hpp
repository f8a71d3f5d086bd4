#pragma once

#include <functional>
#include <span>

#include "base/cancel.hpp"
#include "workflows/golden/failure.hpp"
#include "workflows/golden/suite.hpp"

namespace latchtrace::golden {

enum class Job : std::uint8_t {
  Check,   // changes nothing
  Record,  // makes the golden traces that are missing, and checks the others
  Accept,  // replaces them too
};

enum class Outcome : std::uint8_t { Passed, Recorded, Replaced, Failed, Error };

// "passed", "recorded" and so on.
std::string_view name_of(Outcome outcome);

struct CaseResult {
  const Case* tested = nullptr;
  Outcome outcome = Outcome::Passed;
  std::vector<Failure> failures;
  std::optional<DiffResult> difference;  // from the golden trace to this run
  std::string note;                      // why a replaced golden could not be compared
  bool old_format = false;               // the golden holds no outputs, as the run does
  double seconds = 0;
};

struct RunOptions {
  Job job = Job::Check;
  unsigned threads = 1;
  std::filesystem::path keep;  // a folder for the traces of the cases that fail, or empty
  CancelToken cancel;
};

// All of a case's expectations of its run, in those of other cases too, but not its golden trace.
void check_expectations(const Suite& suite, const Case& tested, const Trace& run,
                        CancelToken cancel, Failures& failures);

// Cases run in parallel. `finished` hears of them one at a time, in their own order.
std::vector<CaseResult> run_cases(const Suite& suite, std::span<const Case* const> cases,
                                  const RunOptions& options,
                                  const std::function<void(const CaseResult&)>& finished);

// What went wrong or was replaced, or else what the comparison covered and waived, in whole lines.
std::string details_of(const CaseResult& result, bool colour);

std::string junit_report(const Suite& suite, std::span<const CaseResult> results);

}  // namespace latchtrace::golden
