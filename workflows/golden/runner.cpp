#include "workflows/golden/runner.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <future>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "diff/report.hpp"
#include "lint/stray_display.hpp"
#include "recorder/hardware.hpp"
#include "recorder/record.hpp"
#include "workflows/compare.hpp"
#include "workflows/golden/expectations.hpp"
#include "workflows/process.hpp"

namespace latchtrace::golden {

namespace fs = std::filesystem;

namespace {

void copy_whole(const fs::path& from, const fs::path& to) {
  if (to.has_parent_path()) fs::create_directories(to.parent_path());
  OutputFile out(to);
  std::ifstream in(from, std::ios::binary);
  for (std::array<char, 65536> buffer{}; in.read(buffer.data(), buffer.size()).gcount() > 0;) {
    out.write(std::string_view(buffer.data(), in.gcount()));
  }
  if (!in.eof()) fail("{}: cannot read it", from.string());
  out.commit();
}

Trace record_case(const Suite& suite, const Case& recorded, const fs::path& path,
                  CancelToken cancel) {
  try {
    if (recorded.command.empty()) {
      record_to_file(recorded.program, recorded.recording, path, {.cancel = cancel});
    } else {
      record_by_command(shell_command(recorded.command, suite.folder(), cancel),
                        recorded.recording.machine, path);
    }
  } catch (const Interrupted&) {
    throw Interrupted("interrupted");  // its partial trace goes with the scratch folder
  }
  return Trace(path, recorded.name);
}

DiffResult difference_between(Both<const Trace*> runs, Both<const Case*> cases, DiffOptions options,
                              CancelToken cancel) {
  options.roms = {cases.a->recording.roms, cases.b->recording.roms};
  options.progress.cancel = cancel;
  DiffResult difference = Comparison(*runs.a, *runs.b, options).result();
  difference.maps = {};  // a suite's results are all kept
  return difference;
}

// The other case is booted afresh, so that any case can run alone or in any shard.
void check_against_other_cases(const Suite& suite, const Case& tested, const Trace& run,
                               CancelToken cancel, Failures& failures) {
  const auto compare_with = [&](const std::string& name) {
    const Case& other = *suite.find(name);
    const ScratchFolder scratch;
    const Trace other_run = record_case(suite, other, scratch.path() / "other.ltr", cancel);
    DiffOptions options = tested.diff;
    options.mode.reset();
    return difference_between({&other_run, &run}, {&other, &tested}, options, cancel);
  };
  const Expectations& expect = tested.expect;
  const auto agrees_with = [&](const std::string& name, Verdict worst) {
    if (name.empty()) return;
    failures.run(fmt::format("{} to '{}'", name_of(worst), name), [&] {
      const DiffResult difference = compare_with(name);
      const bool agrees = difference.verdict <= worst && difference.complete;
      return agrees ? "" : "they are not:\n" + std::string(trimmed(report_of(difference)));
    });
  };
  agrees_with(expect.identical_to, Verdict::Identical);
  agrees_with(expect.equivalent_to, Verdict::Equivalent);
  if (!expect.diverges) return;
  failures.run("expected divergence", [&] {
    return divergence_mismatch(*expect.diverges, compare_with(expect.diverges->from), run.header());
  });
}

class CaseRun {
 public:
  CaseRun(const Suite& suite, const Case& tested, const RunOptions& options)
      : suite_(suite), tested_(tested), options_(options) {}

  CaseResult run() {
    const auto start = std::chrono::steady_clock::now();
    check_pins(tested_, failures_);
    failures_.run("recording", [&] {
      run_ = record_case(suite_, case_to_run(), path_of(tested_), options_.cancel);
      return "";
    });
    if (run_) {
      check_expectations(suite_, tested_, *run_, options_.cancel, failures_);
      if (!tested_.golden.empty()) failures_.run("golden trace", [&] { return do_job(); });
      failures_.run("keeping the run", [&] { return keep_if_failed(); });
    }
    result_.tested = &tested_;
    result_.failures = failures_.list();
    if (!result_.failures.empty()) result_.outcome = Outcome::Failed;
    if (std::ranges::any_of(result_.failures, &Failure::is_error)) result_.outcome = Outcome::Error;
    result_.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return std::move(result_);
  }

 private:
  [[nodiscard]] fs::path path_of(const Case& recorded) const {
    return scratch_.path() / (recorded.name + ".ltr");
  }

  // Until `accept` replaces a golden of release 0.1.0, the machine starts as it did there.
  [[nodiscard]] Case case_to_run() const {
    Case to_run = tested_;
    if (options_.job == Job::Accept || !fs::exists(tested_.golden)) return to_run;
    try {
      const Trace golden(tested_.golden);
      if (golden.summary().format_version == 1)
        keep_hardware_of(golden.header(), to_run.recording.settings);
    } catch (const Error&) {
      return tested_;  // the comparison reports the damage
    }
    return to_run;
  }

  // Returns what is wrong, or nothing.
  std::string do_job() {
    const std::string golden = printable(tested_.golden.string());
    const bool exists = fs::exists(tested_.golden);
    if (options_.job == Job::Check && !exists) {
      return golden + " is missing; `latchtrace golden record` makes it";
    }
    if (exists && options_.job != Job::Accept) {
      const DiffResult& difference = compare_with_golden();
      if (difference.verdict == Verdict::Diverged) return "the run diverges from " + golden;
      // The run's own `until` is one of its expectations.
      if (difference.missed_until && run_->summary().stop.reason == StopReason::Until)
        return "the run came to its `until`, and that of " + golden + " did not";
      return difference.complete ? ""
                                 : "the run and " + golden + " could not be compared to the end";
    }
    if (!failures_.list().empty())
      return golden + (exists ? " is kept as it was" : " is not recorded");
    if (!run_->header().loans.empty()) fail("a run that was lent values cannot be a golden");
    if (exists && is_golden_already()) return "";
    copy_whole(path_of(tested_), tested_.golden);
    result_.outcome = exists ? Outcome::Replaced : Outcome::Recorded;
    return "";
  }

  const DiffResult& compare_with_golden() {
    // Opened under its path, any damage is reported by that; reports read better with a short name.
    const bool has_outputs = Trace(tested_.golden).has_outputs();
    const Trace golden(tested_.golden, "golden");
    result_.old_format = !has_outputs && run_.value().has_outputs();
    same_header_ = golden.header() == run_.value().header() && !result_.old_format;
    return result_.difference.emplace(difference_between(
        {&golden, &run_.value()}, {&tested_, &tested_}, tested_.diff, options_.cancel));
  }

  // A damaged golden, or one that cannot be aligned with the run, is what `accept` is for.
  bool is_golden_already() {
    try {
      const DiffResult& difference = compare_with_golden();
      return difference.verdict == Verdict::Identical && difference.complete && same_header_;
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      result_.note = error.what();
      return false;
    }
  }

  std::string keep_if_failed() {
    if (options_.keep.empty() || failures_.list().empty()) return "";
    const fs::path kept = options_.keep / path_of(tested_).filename();
    const auto is_at_risk = [&](const Case& other) {
      return fs::weakly_canonical(other.golden) == fs::weakly_canonical(kept);
    };
    if (std::ranges::any_of(suite_.cases, is_at_risk)) fail("{} is a golden trace", kept.string());
    copy_whole(path_of(tested_), kept);
    return "";
  }

  const Suite& suite_;
  const Case& tested_;
  const RunOptions& options_;
  const ScratchFolder scratch_;
  std::optional<Trace> run_;
  bool same_header_ = false;  // as the golden trace's
  Failures failures_;
  CaseResult result_;
};

}  // namespace

std::string_view name_of(Outcome outcome) {
  constexpr std::string_view names[] = {"passed", "recorded", "replaced", "failed", "error"};
  return names[static_cast<std::size_t>(outcome)];
}

void check_expectations(const Suite& suite, const Case& tested, const Trace& run,
                        CancelToken cancel, Failures& failures) {
  check_run(tested, run, failures);
  if (tested.expect.clean_lint) {
    failures.run("lint", [&] {
      std::vector<LintFinding> findings = lint(run, {.cancel = cancel});
      add_stray_display(findings, run, tested.recording.roms, {.cancel = cancel});
      remove_silenced(findings, tested.lint_off, run.header());
      return findings.empty()
                 ? ""
                 : "it is not clean:\n" + std::string(trimmed(lint_report(findings, false)));
    });
  }
  check_against_other_cases(suite, tested, run, cancel, failures);
}

std::vector<CaseResult> run_cases(const Suite& suite, std::span<const Case* const> cases,
                                  const RunOptions& options,
                                  const std::function<void(const CaseResult&)>& finished) {
  const Interruptible until_cleaned_up(options.cancel);
  std::vector<std::packaged_task<CaseResult()>> tasks;
  std::vector<std::future<CaseResult>> futures;
  for (const Case* tested : cases) {
    tasks.emplace_back([&, tested] {
      options.cancel.throw_if_requested();
      return CaseRun(suite, *tested, options).run();
    });
    futures.push_back(tasks.back().get_future());
  }

  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < std::min<std::size_t>(std::max(options.threads, 1U), tasks.size())) {
    workers.emplace_back([&](const std::stop_token& stop) {
      for (std::size_t i = next++; i < tasks.size() && !stop.stop_requested(); i = next++)
        tasks[i]();
    });
  }
  std::vector<CaseResult> results;
  for (std::future<CaseResult>& future : futures) {
    results.push_back(future.get());
    if (finished) finished(results.back());
  }
  return results;
}

std::string details_of(const CaseResult& result, bool colour) {
  std::string text;
  for (const Failure& failure : result.failures)
    text += failure.what + ": " + failure.message + "\n";
  if (!result.note.empty()) text += "the old golden could not be compared: " + result.note + "\n";
  if (!result.difference) return text;
  text += report_of(*result.difference, {.colour = colour});
  if (result.old_format && result.outcome == Outcome::Passed)
    text += "the golden holds no outputs of its own; `latchtrace golden accept` upgrades it\n";
  return text;
}

}  // namespace latchtrace::golden
