#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/search_options.hpp"
#include "cli/signals.hpp"
#include "cli/wording.hpp"
#include "cli/workflow_commands.hpp"
#include "diff/report.hpp"
#include "recorder/sources.hpp"
#include "workflows/golden/outline.hpp"
#include "workflows/golden/runner.hpp"
#include "workflows/golden/suite_files.hpp"

namespace latchtrace::cli {

namespace {

using golden::CaseResult;
using golden::Outcome;

constexpr Outcome all_outcomes[] = {Outcome::Passed, Outcome::Recorded, Outcome::Replaced,
                                    Outcome::Failed, Outcome::Error};

nlohmann::ordered_json path_json(const std::filesystem::path& path) {
  return path.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(printable(path.string()));
}

void print_case(const CaseResult& result) {
  const Style style = result.outcome >= Outcome::Failed     ? Style::Red
                      : result.outcome == Outcome::Replaced ? Style::Yellow
                                                            : Style::Green;
  std::string text =
      fmt::format("{} {}\n", styled(style, fmt::format("{:<8}", name_of(result.outcome))),
                  printable(result.tested->name));
  std::istringstream details(details_of(result, wants_colour()));
  for (std::string line; std::getline(details, line);)
    text += (line.empty() ? "" : "    ") + line + "\n";
  print(text);
}

std::string summary_of_cases(std::span<const CaseResult> results) {
  std::string summary = counted(results.size(), "case");
  const char* separator = ": ";
  for (const Outcome outcome : all_outcomes) {
    const auto count = std::ranges::count(results, outcome, &CaseResult::outcome);
    if (count == 0) continue;
    summary += std::exchange(separator, ", ");
    summary += outcome == Outcome::Error ? counted(count, "error")
                                         : fmt::format("{} {}", count, name_of(outcome));
  }
  return summary + "\n";
}

nlohmann::ordered_json json_of_cases(std::span<const CaseResult> results) {
  using Json = nlohmann::ordered_json;
  Json report{{"cases", Json::array()}};
  for (const CaseResult& result : results) {
    Json failures = Json::array();
    for (const golden::Failure& failure : result.failures) {
      failures.push_back({{"what", failure.what}, {"message", failure.message}});
    }
    report["cases"].push_back({{"name", result.tested->name},
                               {"outcome", name_of(result.outcome)},
                               {"golden", path_json(result.tested->golden)},
                               {"failures", failures},
                               {"diff", result.difference ? json_of(*result.difference) : Json()}});
  }
  for (const Outcome outcome : all_outcomes) {
    report[std::string(name_of(outcome))] =
        std::ranges::count(results, outcome, &CaseResult::outcome);
  }
  return report;
}

Status run_golden_job(const GoldenCommand& command, golden::Job job) {
  // Each case records on two threads, and holds some tens of megabytes.
  constexpr unsigned most_default_jobs = 4;
  constexpr std::uint64_t most_jobs = 256;
  const golden::Suite suite = golden::open_suite(command.suite);
  for (const golden::Case& one : suite.cases) {
    refuse_to_overwrite(command.junit, {suite.file, one.golden});
    refuse_to_overwrite(command.junit, files_read(one.program, one.recording));
  }
  const unsigned jobs = std::min(
      most_jobs,
      command.jobs.value_or(std::min(std::thread::hardware_concurrency(), most_default_jobs)));
  const std::vector<CaseResult> results =
      run_cases(suite, choose_cases(suite, command.names, command.shard),
                {.job = job, .threads = jobs, .keep = command.keep, .cancel = signal_token()},
                command.json ? nullptr : print_case);
  if (!command.junit.empty()) write_output(command.junit, junit_report(suite, results));
  command.json ? print_json(json_of_cases(results)) : print(summary_of_cases(results));

  const auto any = [&](Outcome outcome) {
    return std::ranges::count(results, outcome, &CaseResult::outcome) != 0;
  };
  return any(Outcome::Error)    ? Status::Error
         : any(Outcome::Failed) ? Status::Finding
                                : Status::Success;
}

nlohmann::ordered_json json_of_listed(const golden::Case& listed) {
  using Json = nlohmann::ordered_json;
  return {{"name", listed.name},
          {"program", path_json(listed.program)},
          {"golden", path_json(listed.golden)},
          {"recorded", std::filesystem::exists(listed.golden)},
          {"compare", listed.compare.empty() ? Json() : Json(listed.compare)}};
}

Status start_suite_by_hunting(const GoldenCommand& command) {
  constexpr std::uint64_t usual_seconds = 20;
  constexpr std::uint64_t longest_case = 3000;  // a minute, so that a suite stays quick to check
  const auto find_scripts = [&](const std::filesystem::path& program) {
    ProgressBar bar("hunting");
    hunt::Cover cover =
        hunt::hunt_cover({program, {.frames = longest_case, .may_use_own_roms = false}},
                         hunt_options(command.search, usual_seconds, bar));
    bar.erase();
    note(cover.scripts.empty()
             ? fmt::format("{}: no input made a difference", program.string())
             : fmt::format("{}: {} for {} of its instructions, where {} run with no input",
                           program.string(), counted(cover.scripts.size(), "script"),
                           grouped(cover.instructions), grouped(cover.without_input)));
    return std::move(cover.scripts);
  };
  const Interruptible until_written(signal_token());
  const golden::Suite suite = golden::start_suite(command.suite, command.names, find_scripts);
  const Status status =
      run_golden_job({.suite = suite.file, .json = command.json}, golden::Job::Record);
  note(fmt::format("commit {} and its folder golden; `latchtrace golden check` tests a later build",
                   suite.file.string()));
  return status;
}

}  // namespace

Status run_golden_init(const GoldenCommand& command) {
  if (command.hunt) return start_suite_by_hunting(command);
  const golden::Suite suite = golden::start_suite(command.suite, command.names);
  if (command.json) {
    print_json({{"file", path_json(suite.file)}, {"cases", suite.cases.size()}});
  } else {
    print(fmt::format("{}: {}; next, {}`latchtrace golden record`\n",
                      printable(suite.file.string()), counted(suite.cases.size(), "case"),
                      suite.cases.empty() ? "add one and run " : ""));
  }
  return Status::Success;
}

Status run_golden_list(const GoldenCommand& command) {
  const golden::Suite suite = golden::open_suite(command.suite);
  const std::vector<const golden::Case*> cases = choose_cases(suite, command.names, command.shard);
  std::size_t width = 0;
  for (const golden::Case* listed : cases) width = std::max(width, listed->name.size());
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  std::string text;
  for (const golden::Case* listed : cases) {
    list.push_back(json_of_listed(*listed));
    const std::string golden =
        listed->golden.empty() ? "expectations only" : listed->golden.string();
    const bool missing = !listed->golden.empty() && !std::filesystem::exists(listed->golden);
    text +=
        fmt::format("{:<{}}  {}  {}{}\n", printable(listed->name), width,
                    printable(listed->command.empty() ? listed->program.string() : "(a command)"),
                    printable(golden), missing ? " (not recorded)" : "");
  }
  command.json ? print_json({{"cases", list}}) : print(text);
  return Status::Success;
}

Status run_golden_outline(const OutlineCommand& command) {
  golden::write_outline(open_trace(command.trace), print);
  return Status::Success;
}

Status run_golden_record(const GoldenCommand& command) {
  return run_golden_job(command, golden::Job::Record);
}
Status run_golden_check(const GoldenCommand& command) {
  return run_golden_job(command, golden::Job::Check);
}
Status run_golden_accept(const GoldenCommand& command) {
  return run_golden_job(command, golden::Job::Accept);
}

}  // namespace latchtrace::cli
