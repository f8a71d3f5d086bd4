#include "cli/lint_command.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/two_runs.hpp"
#include "cli/wording.hpp"
#include "lint/sarif.hpp"
#include "lint/silence.hpp"
#include "lint/stray_display.hpp"
#include "workflows/golden/suite_files.hpp"

namespace latchtrace::cli {

namespace {

// The run to check, and what a suite turns off for it.
struct LintJob {
  Source source;
  std::vector<Silence> silences;
  std::filesystem::path suite;
};

LintJob lint_job_of(const LintCommand& command) {
  if (command.run.empty() == command.case_name.empty())
    fail("lint takes a trace or a program, or else --case NAME");
  LintJob job{.source = {command.run, command.recording}};
  const bool needs_suite = !command.case_name.empty() || !command.suite.empty();
  if (!needs_suite && !golden::nearest_suite_file()) return job;
  golden::Suite suite;
  try {
    suite = golden::open_suite(command.suite);
  } catch (const Error& error) {
    if (needs_suite) throw;
    note(std::string(error.what()) + "; so the suite turns off no finding");
  }
  job.suite = suite.file;
  if (command.case_name.empty()) {
    job.silences = golden::silences_for(suite, command.run);
    return job;
  }
  const golden::Case* chosen = suite.find(command.case_name);
  if (chosen == nullptr || chosen->program.empty())
    fail("{}: no case with a program is named '{}'", suite.file.string(),
         printable(command.case_name));
  return {{chosen->program, chosen->recording}, chosen->lint_off, suite.file};
}

}  // namespace

Status run_lint(const LintCommand& command) {
  LintJob job = lint_job_of(command);
  for (const std::string& text : command.off) job.silences.push_back(parse_silence(text));
  refuse_to_overwrite(command.sarif, files_read(job.source.path, job.source.options));
  refuse_to_overwrite(command.sarif, {job.suite});

  const Trace trace = open_noting(job.source);
  std::vector<LintFinding> findings = lint(trace, ProgressBar("checking").progress());
  add_stray_display(findings, trace, job.source.options.roms, ProgressBar("checking").progress());
  if (!suits_every_rule(trace.header()))
    note("this trace is not a whole recording, so only the rules about latches were checked");
  if (const std::size_t silenced = remove_silenced(findings, job.silences, trace.header()))
    note(counted(silenced, "finding") + " turned off");
  if (!command.sarif.empty())
    write_output(command.sarif,
                 sarif_report(findings, job.source.path, std::filesystem::current_path()));
  command.json ? print_json(lint_json(findings)) : print(lint_report(findings, wants_colour()));
  return findings.empty() ? Status::Success : Status::Finding;
}

}  // namespace latchtrace::cli
