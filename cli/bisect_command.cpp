#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "cli/wording.hpp"
#include "cli/workflow_commands.hpp"
#include "diff/report.hpp"
#include "workflows/bisect/bisect.hpp"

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
          {"finding", json_of(*result.difference.first())},
          {"candidates", candidates},
          {"builds", result.trials.size()},
          {"tried", trials},
          {"diff", json_of(result.difference)}};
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
  return text + "\n" + report_of(result.difference, {.colour = wants_colour()});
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
                                 .ignore = command.ignore,
                                 .from = command.from},
                        .incremental = command.incremental,
                        .cancel = signal_token()};
  if (!command.mode.empty())
    options.diff.mode = command.mode == "exact" ? DiffMode::Exact : DiffMode::Aligned;
  const BisectResult result = bisect(options, note_trial);
  command.json ? print_json(json_of_bisection(result)) : print(report_of_bisection(result));
  return result.candidates.size() == 1 ? Status::Success : Status::Finding;
}

}  // namespace latchtrace::cli
