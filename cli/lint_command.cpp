#include "cli/lint_command.hpp"

#include "cli/console.hpp"
#include "cli/two_runs.hpp"
#include "lint/lint.hpp"

namespace latchtrace::cli {

Status run_lint(const LintCommand& command) {
  const Trace trace = open_noting(Source{command.run, command.recording});
  const std::vector<LintFinding> findings = lint(trace, ProgressBar("checking").progress());
  command.json ? print_json(lint_json(findings)) : print(lint_report(findings, wants_colour()));
  return findings.empty() ? Status::Success : Status::Finding;
}

}  // namespace latchtrace::cli
