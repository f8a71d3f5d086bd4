#include "cli/conform_command.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/error.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/signals.hpp"
#include "cli/wording.hpp"
#include "recorder/sources.hpp"
#include "workflows/conform/known_answers.hpp"
#include "workflows/junit.hpp"

namespace latchtrace::cli {

namespace {

using conform::CheckResult;
using conform::ProgramTest;
using conform::TestOutcome;
using conform::TestResult;

constexpr TestOutcome test_outcomes[] = {TestOutcome::Passed, TestOutcome::Known,
                                         TestOutcome::Failed};

std::size_t widest_name(std::span<const ProgramTest> tests) {
  std::size_t width = 0;
  for (const ProgramTest& test : tests) width = std::max(width, test.name.size());
  return width;
}

nlohmann::ordered_json json_of_test(const ProgramTest& test) {
  nlohmann::ordered_json checks = nlohmann::ordered_json::array();
  for (const conform::Check& check : test.checks)
    checks.push_back({{"text", check.text}, {"line", check.line}, {"expected", check.expected}});
  return {{"name", test.name},
          {"title", test.title},
          {"source", test.source.path},
          {"frames", test.frames},
          {"checks", checks}};
}

void list_tests(const Machine& machine, std::span<const ProgramTest> tests, bool json) {
  nlohmann::ordered_json listed = nlohmann::ordered_json::array();
  std::string text;
  for (const ProgramTest& test : tests) {
    listed.push_back(json_of_test(test));
    text += fmt::format("{:<{}}  {}\n", test.name, widest_name(tests), test.title);
  }
  json ? print_json({{"machine", machine.name}, {"tests", listed}}) : print(text);
}

void print_test(const TestResult& result, std::size_t width) {
  constexpr Style styles[] = {Style::Green, Style::Yellow, Style::Red};
  const TestOutcome outcome = result.outcome();
  std::string text = fmt::format(
      "{}  {:<{}}  {}\n",
      styled(styles[static_cast<std::size_t>(outcome)], fmt::format("{:<6}", name_of(outcome))),
      result.test->name, width, result.test->title);
  std::istringstream details(outcome == TestOutcome::Failed ? details_of(result) : "");
  for (std::string line; std::getline(details, line);) text += "          " + line + "\n";
  print(text);
}

std::ptrdiff_t count_of(TestOutcome outcome, std::span<const TestResult> results) {
  return std::ranges::count(results, outcome, &TestResult::outcome);
}

std::string summary_of_tests(const Machine& machine, std::span<const TestResult> results) {
  std::string summary = fmt::format("{} of the {}", counted(results.size(), "test"), machine.name);
  const char* separator = ": ";
  for (const TestOutcome outcome : test_outcomes) {
    if (const std::ptrdiff_t count = count_of(outcome, results); count != 0)
      summary += fmt::format("{}{} {}", std::exchange(separator, ", "), count, name_of(outcome));
  }
  return summary + "\n";
}

nlohmann::ordered_json json_of_tests(const Machine& machine, std::span<const TestResult> results) {
  using Json = nlohmann::ordered_json;
  Json report{{"machine", machine.name}, {"tests", Json::array()}};
  for (const TestResult& result : results) {
    Json test = json_of_test(*result.test);
    test["outcome"] = name_of(result.outcome());
    test["breakdown"] = result.breakdown.empty() ? Json() : Json(result.breakdown);
    for (std::size_t i = 0; i < result.test->checks.size(); ++i) {
      const bool answered = i < result.checks.size();
      test["checks"][i]["got"] = answered ? Json(result.checks[i].answer) : Json();
      test["checks"][i]["known"] = answered && result.checks[i].known;
    }
    report["tests"].push_back(std::move(test));
  }
  for (const TestOutcome outcome : test_outcomes)
    report[std::string(name_of(outcome))] = count_of(outcome, results);
  return report;
}

std::string junit_of_tests(const Machine& machine, std::span<const TestResult> results) {
  std::vector<JunitCase> cases;
  for (const TestResult& result : results) {
    cases.push_back({result.test->name, result.seconds, details_of(result)});
    if (result.outcome() != TestOutcome::Failed) continue;
    const auto first = std::ranges::find_if(
        result.checks, [](const CheckResult& check) { return check.wrong() && !check.known; });
    cases.back().problem =
        first == result.checks.end()
            ? JunitCase::Problem{.type = "breakdown", .message = result.breakdown}
            : JunitCase::Problem{.type = "answer", .message = describe(*first)};
  }
  return junit_xml(fmt::format("conform.{}", machine.name), cases);
}

conform::Emulator emulator_of(const ConformCommand& command, const Machine& machine) {
  if (command.record.empty())
    fail("conform needs --record, the command that runs your emulator, or --list");
  conform::Emulator emulator{.machine = &machine,
                             .command = shell_command(command.record, ".", signal_token()),
                             .layout = layout_of(command.reading),
                             .jobs = command.jobs.value_or(1),
                             .keep = command.keep};
  if (command.timeout) emulator.command.timeout = timeout_of(*command.timeout);
  return emulator;
}

}  // namespace

Status run_conform(const ConformCommand& command) {
  const Machine& machine = machine_named(command.machine);
  const std::vector<ProgramTest> tests = conform::tests_for(machine, command.names);
  if (command.list) {
    list_tests(machine, tests, command.json);
    return Status::Success;
  }
  refuse_to_overwrite(command.junit, {command.known, command.accept});
  const conform::KnownAnswers known(command.known);
  const std::vector<TestResult> results =
      run_tests(emulator_of(command, machine), tests, [&](TestResult& result) {
        known.mark(result);
        if (!command.json) print_test(result, widest_name(tests));
      });
  if (!command.accept.empty()) {
    conform::KnownAnswers accepted = known;
    for (const TestResult& result : results) accepted.accept(result);
    write_output(command.accept, accepted.toml());
  }
  if (!command.junit.empty()) write_output(command.junit, junit_of_tests(machine, results));
  command.json ? print_json(json_of_tests(machine, results))
               : print(summary_of_tests(machine, results));
  return count_of(TestOutcome::Failed, results) == 0 ? Status::Success : Status::Finding;
}

}  // namespace latchtrace::cli
