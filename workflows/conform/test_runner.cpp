#include "workflows/conform/test_runner.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>

#include "base/files.hpp"
#include "base/text.hpp"
#include "schemas/trace.hpp"
#include "workflows/conform/answer_reader.hpp"

namespace latchtrace::conform {

namespace fs = std::filesystem;

namespace {

fs::path write_into(const fs::path& folder, const EmbeddedFile& file) {
  fs::path path = folder / fs::path(file.path).filename();
  OutputFile output(path);
  output.write(file.bytes);
  output.commit();
  return path;
}

fs::path trace_in(const fs::path& folder, const ProgramTest& test) {
  return folder / (test.name + ".ltr");
}

AnswerReader read_answers(const Trace& trace) {
  AnswerReader reader;
  FrameReader frames(trace);
  for (Frame frame; !reader.answers() && frames.next(frame);) {
    for (const Step& step : frame.steps) {
      if (step.kind == StepKind::Instruction) reader.ran(step.pc);
    }
  }
  return reader;
}

void judge_log(const Trace& trace, const ProcessResult& process, TestResult& result) {
  const ProgramTest& test = *result.test;
  const AnswerReader reader = read_answers(trace);
  const std::optional<std::vector<Answer>>& answers = reader.answers();
  if (answers && answers->size() == test.checks.size()) {
    for (std::size_t i = 0; i < answers->size(); ++i)
      result.checks.push_back({&test.checks[i], (*answers)[i]});
  } else if (process.crashed()) {
    result.breakdown = "the recording command crashed: " + process.failure();
  } else if (answers) {
    result.breakdown =
        fmt::format("it gave {} answers to {} checks", answers->size(), test.checks.size());
  } else if (reader.saw_test()) {
    result.breakdown = fmt::format(
        "it gave no answers: it hung or crashed, or the log ends before {} frames from its entry",
        test.frames);
  } else {
    fail(
        "the log does not show the test; the command must run $LATCHTRACE_PROGRAM for "
        "$LATCHTRACE_FRAMES frames from its entry, and log every instruction");
  }
}

TestResult run_test(const Emulator& emulator, const ProgramTest& test, const fs::path& folder) try {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Process command = emulator.command;
  command.environment["LATCHTRACE_PROGRAM"] = fs::absolute(write_into(folder, test.program));
  command.environment["LATCHTRACE_FRAMES"] = std::to_string(test.frames);
  command.environment["LATCHTRACE_MACHINE"] = emulator.machine->name;
  const fs::path trace = trace_in(folder, test);
  TestResult result{.test = &test};
  try {
    const ProcessResult process =
        record_by_command(command, std::string(emulator.machine->name), trace, emulator.layout);
    judge_log(Trace(trace), process, result);
  } catch (const RunBroke& error) {
    result.breakdown = error.what();
  }
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
} catch (const Interrupted&) {
  throw;
} catch (const Error& error) {
  fail("{}: {}", test.name, error.what());
}

void keep_files(const ProgramTest& test, const fs::path& scratch, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  write_into(folder, test.program);
  write_into(folder, test.source);
  const fs::path trace = trace_in(scratch, test);
  if (!fs::exists(trace)) return;
  fs::copy_file(trace, trace_in(folder, test), fs::copy_options::overwrite_existing, error);
  if (error) fail("{}: {}", trace_in(folder, test).string(), error.message());
}

}  // namespace

std::string_view name_of(TestOutcome outcome) {
  constexpr std::string_view names[] = {"passed", "known", "failed"};
  return names[static_cast<std::size_t>(outcome)];
}

TestOutcome TestResult::outcome() const {
  if (!breakdown.empty()) return known_breakdown ? TestOutcome::Known : TestOutcome::Failed;
  const auto is_new = [](const CheckResult& result) { return result.wrong() && !result.known; };
  if (std::ranges::any_of(checks, is_new)) return TestOutcome::Failed;
  return std::ranges::any_of(checks, &CheckResult::wrong) ? TestOutcome::Known
                                                          : TestOutcome::Passed;
}

std::string describe(const CheckResult& result) {
  const Check& check = *result.check;
  return fmt::format("{}: expected {}, got {}", check.text, check.written(check.expected),
                     check.written(result.answer));
}

std::string details_of(const TestResult& result) {
  std::string lines = result.breakdown.empty() ? "" : result.breakdown + "\n";
  for (const CheckResult& check : result.checks) {
    if (check.wrong()) lines += describe(check) + (check.known ? " (known)\n" : "\n");
  }
  return lines;
}

std::vector<TestResult> run_tests(const Emulator& emulator, std::span<const ProgramTest> tests,
                                  const std::function<void(TestResult&)>& finished) {
  const Interruptible until_removed(emulator.command.cancel);
  const ScratchFolder scratch;
  std::deque<std::future<TestResult>> running;
  std::vector<TestResult> results;
  while (results.size() < tests.size()) {
    const std::size_t started = results.size() + running.size();
    if (started < tests.size() && running.size() < std::max<std::size_t>(emulator.jobs, 1)) {
      running.push_back(std::async(std::launch::async, [&, started] {
        return run_test(emulator, tests[started], scratch.path());
      }));
      continue;
    }
    TestResult& result = results.emplace_back(running.front().get());
    running.pop_front();
    if (finished) finished(result);
    if (!emulator.keep.empty() && result.outcome() == TestOutcome::Failed)
      keep_files(*result.test, scratch.path(), emulator.keep);
  }
  return results;
}

}  // namespace latchtrace::conform
