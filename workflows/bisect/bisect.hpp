#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "diff/diff.hpp"
#include "recorder/record_options.hpp"
#include "workflows/golden/suite.hpp"

namespace latchtrace {

struct BisectOptions {
  std::filesystem::path folder = ".";  // in the repository; commands and paths are relative to it
  std::string good;
  std::string bad;
  std::string build;  // a shell command, or empty
  // Either the program that `build` makes, or a command that writes to $LATCHTRACE_OUT.
  std::string program;
  std::string record;
  RecordOptions recording;
  DiffOptions diff;
  // The case of the user's suite whose expectations judge each commit, or empty. It also gives
  // whatever the options above leave open.
  std::string case_name;
  golden::Suite suite;
  // If it is set, these tests of `conform` judge the emulator of `record`. Empty means all.
  std::optional<std::vector<std::string>> conformance_tests;
  std::optional<std::chrono::seconds> timeout;  // of one commit's run
  bool incremental = false;                     // keep what earlier builds left
  CancelToken cancel;
};

struct Commit {
  std::string hash;
  std::string title;  // the short hash and the subject
};

enum class CommitVerdict : std::uint8_t { Good, Bad, Skipped };

// "good", "bad", "skip": git's own words.
std::string_view name_of(CommitVerdict verdict);

struct Trial {
  Commit commit;
  CommitVerdict verdict = CommitVerdict::Good;
  std::string reason;  // for a skip, and for a bad commit that no diff condemned
};

struct BisectResult {
  // The first bad commit. Where skipped commits come just before a bad one, all of those, oldest
  // first.
  std::vector<Commit> candidates;
  std::vector<Trial> trials;
  // "outputs", "latches", "everything", "expectations", "conformance" or "crash"
  std::string_view judged_by;
  std::string reason;  // why the last candidate is bad, unless the difference is why
  // From a good commit's run to the last candidate's, if they diverge.
  std::optional<DiffResult> difference;
};

// Throws if the two ends do not build or do not differ. `tried` hears of each commit as it is done.
BisectResult bisect(const BisectOptions& options, const std::function<void(const Trial&)>& tried);

}  // namespace latchtrace
