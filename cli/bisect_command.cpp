#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "cli/wording.hpp"
#include "cli/workflow_commands.hpp"
#include "diff/report.hpp"
#include "workflows/bisect/bisect.hpp"
#include "workflows/golden/suite_files.hpp"
#include "workflows/known_file.hpp"
#include "workflows/process.hpp"

namespace latchtrace::cli {

namespace {

void note_trial(const Trial& trial) {
  const std::string reason = trial.reason.empty() ? "" : ": " + trial.reason;
  note(fmt::format("{:<4} {}{}", name_of(trial.verdict), trial.commit.title, reason));
}

nlohmann::ordered_json json_of_bisection(const BisectResult& result) {
  using Json = nlohmann::ordered_json;
  Json candidates = Json::array();
  for (const Commit& commit : result.candidates) candidates.push_back(commit.hash);
  Json trials = Json::array();
  for (const Trial& trial : result.trials) {
    trials.push_back({{"commit", trial.commit.hash}, {"verdict", name_of(trial.verdict)}});
  }
  return {{"commit", candidates.size() == 1 ? candidates.front() : Json()},
          {"finding", result.difference ? json_of(*result.difference->first()) : Json()},
          {"judgedBy", result.judged_by},
          {"reason", result.reason.empty() ? Json() : Json(result.reason)},
          {"candidates", candidates},
          {"builds", result.trials.size()},
          {"tried", trials},
          {"diff", result.difference ? json_of(*result.difference) : Json()}};
}

std::string report_of_bisection(const BisectResult& result) {
  const std::string builds = counted(result.trials.size(), "build");
  std::string text =
      result.candidates.size() == 1
          ? fmt::format("the first bad commit, after {}:\n", builds)
          : fmt::format("skipped commits leave {} candidates for the first bad one, after {}:\n",
                        result.candidates.size(), builds);
  for (const Commit& commit : result.candidates) {
    text += fmt::format("  {}{}\n", styled(Style::Bold, commit.hash),
                        commit.title.substr(commit.title.find(' ')));
  }
  if (!result.reason.empty()) text += "\n" + result.reason + "\n";
  if (result.difference) text += "\n" + report_of(*result.difference, {.colour = wants_colour()});
  return text;
}

}  // namespace

Status run_bisect(const BisectCommand& command) {
  BisectOptions options{.good = command.good,
                        .bad = command.bad,
                        .build = command.build,
                        .program = command.program,
                        .record = command.record,
                        .recording = command.recording,
                        .diff = {.only_latches = command.only == "latches",
                                 .only_outputs = command.only == "outputs",
                                 .ignore = command.ignore,
                                 .from = command.from,
                                 .known = read_known(command.known)},
                        .case_name = command.case_name,
                        .incremental = command.incremental,
                        .cancel = signal_token()};
  if (!command.case_name.empty()) options.suite = golden::open_suite(command.suite);
  if (command.timeout) options.timeout = timeout_of(*command.timeout);
  if (command.conform) options.conformance_tests = command.tests;
  if (!command.mode.empty())
    options.diff.mode = command.mode == "exact" ? DiffMode::Exact : DiffMode::Aligned;
  const BisectResult result = bisect(options, note_trial);
  command.json ? print_json(json_of_bisection(result)) : print(report_of_bisection(result));
  return result.candidates.size() == 1 ? Status::Success : Status::Finding;
}

}  // namespace latchtrace::cli
