#include "workflows/bisect/commit_runner.hpp"

#include <chrono>

#include "base/text.hpp"
#include "recorder/sources.hpp"
#include "workflows/golden/runner.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

// Programs and symbols come from each build. The input script, the ROMs and the files of expected
// values are the user's, for all commits.
void move_to_worktree(golden::Case& moved, const Worktree& worktree) {
  if (!moved.program.empty()) moved.program = worktree.place_of(moved.program);
  for (std::string& symbols : moved.recording.symbols) symbols = worktree.place_of(symbols);
  for (golden::ExpectedCode& code : moved.expect.code)
    code.executable = worktree.place_of(code.executable);
}

}  // namespace

CommitRunner::CommitRunner(const BisectOptions& options, Worktree& worktree)
    : options_(options),
      worktree_(worktree),
      tested_{.recording = options.recording, .diff = options.diff} {
  if (!options.case_name.empty()) take_case();
  if (!options.program.empty() || !options.record.empty()) {
    tested_.program = options.program;
    tested_.command = options.record;
  }
  program_name_ = printable(tested_.program.string());
  move_to_worktree(tested_, worktree);
}

void CommitRunner::take_case() {
  suite_ = options_.suite;
  const golden::Case* found = suite_.find(options_.case_name);
  if (found == nullptr)
    fail("{}: no case is named '{}'", suite_.file.string(), printable(options_.case_name));
  tested_ = *found;
  tested_.recording = found->recording.overridden_by(options_.recording);
  DiffOptions& diff = tested_.diff;
  const DiffOptions& typed = options_.diff;
  if (typed.mode) diff.mode = typed.mode;
  if (typed.only_latches || typed.only_outputs) {
    diff.only_latches = typed.only_latches;
    diff.only_outputs = typed.only_outputs;
  }
  if (!typed.from.empty()) diff.from = typed.from;
  diff.ignore.insert(diff.ignore.end(), typed.ignore.begin(), typed.ignore.end());
  diff.known.insert(diff.known.end(), typed.known.begin(), typed.known.end());
  suite_.file = worktree_.place_of(suite_.file);
  for (golden::Case& other : suite_.cases) move_to_worktree(other, worktree_);
}

void CommitRunner::build(const std::string& commit) {
  worktree_.check_out(commit);
  if (!options_.incremental) worktree_.remove_untracked_files();
  if (options_.build.empty()) return;
  const ProcessResult result = run_process(worktree_.command(options_.build));
  if (result.status != 0) fail("the build failed: {}", result.failure());
}

void CommitRunner::record(const fs::path& output, CommitRun& run) {
  using Clock = std::chrono::steady_clock;
  if (!tested_.command.empty()) {
    Process command = worktree_.command(tested_.command);
    if (options_.record.empty()) command.folder = suite_.folder();
    command.timeout = options_.timeout;
    const ProcessResult result =
        record_by_command(command, tested_.recording.machine, output, layout_of(tested_.recording));
    if (result.crashed()) run.breakdown = "the recording command crashed: " + result.failure();
    run.status = result.status;
    run.exit = "the recording command failed: " + result.failure();
    return;
  }
  if (!fs::exists(tested_.program)) fail("the build made no {}", program_name_);
  const auto watch_clock = [&, start = Clock::now()](std::uint64_t /*done*/,
                                                     std::uint64_t /*total*/) {
    if (options_.timeout && Clock::now() - start > *options_.timeout)
      throw RunBroke("the run timed out");
  };
  try {
    record_to_file(tested_.program, tested_.recording, output, {watch_clock, options_.cancel});
  } catch (const Interrupted&) {
    throw Interrupted("interrupted");  // its partial trace goes with the scratch folder
  }
}

std::vector<conform::TestResult> CommitRunner::run_tests(
    const std::string& commit, const Machine& machine,
    std::span<const conform::ProgramTest> tests) {
  build(commit);
  conform::Emulator emulator{.machine = &machine,
                             .command = worktree_.command(options_.record),
                             .layout = layout_of(options_.recording)};
  emulator.command.timeout = options_.timeout;
  return conform::run_tests(emulator, tests);
}

CommitRun CommitRunner::run(const std::string& commit) {
  constexpr std::size_t short_hash_size = 8;
  build(commit);
  const fs::path path = worktree_.scratch() / "run.ltr";
  CommitRun run;
  try {
    record(path, run);
  } catch (const RunBroke& error) {
    return {.breakdown = error.what()};
  } catch (const NoLog& error) {
    if (error.status == 0) throw;
    return {.status = error.status, .exit = error.what()};
  }
  const Trace& trace = run.trace.emplace(path, commit.substr(0, short_hash_size));
  fs::remove(path);
  const Stop& stop = trace.summary().stop;
  if (stop.reason == StopReason::Crash && tested_.expect.stop != name_of(StopReason::Crash))
    run.breakdown = "the program crashed: " + printable(stop.detail);
  if (has_expectations()) {
    golden::Failures failures;
    golden::check_expectations(suite_, tested_, trace, options_.cancel, failures);
    run.failures = failures.list();
  }
  return run;
}

}  // namespace latchtrace
