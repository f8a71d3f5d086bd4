#pragma once

// Searching for input. docs/playing.md says how it goes about that.

#include <chrono>
#include <functional>
#include <optional>

#include "diff/diff.hpp"
#include "lint/silence.hpp"
#include "recorder/sources.hpp"

namespace latchtrace::hunt {

struct Tally {
  double seconds = 0;
  std::uint64_t tries = 0;
  std::uint64_t frames = 0;
  std::uint64_t instructions = 0;  // different ones of the program's own that ran
  bool has_found = false;          // and is making the script shorter
};

struct HuntOptions {
  static constexpr unsigned most_jobs = 256;
  static constexpr std::uint64_t most_seconds = 1'000'000;

  std::chrono::seconds time{60};
  std::optional<std::uint64_t> tries;  // after which it ends sooner
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  std::filesystem::path corpus;  // a folder, or empty
  bool blind = false;            // only random input from the start, to measure the search against
  std::function<void(const Tally&)> listener;  // called now and then, by the caller's thread
  CancelToken cancel;                          // ends it as if the time were up
};

struct Find {
  enum class Kind : std::uint8_t { Divergence, Crash, Hang, Lint, Arrival };

  Kind kind = Kind::Divergence;
  std::uint64_t frame = 0;  // in which it shows
  std::string detail;       // of a crash or a hang; printable()
  std::optional<DiffResult> diff;
  std::vector<LintFinding> findings;
};

// As JSON has it: "crash".
std::string_view name_of(Find::Kind kind);

struct Script {
  std::string text;
  std::uint64_t frames = 0;
};

struct HuntResult {
  std::optional<Find> find;
  Script script;  // that shows it
  Tally tally;
  std::vector<std::string> controls;  // that the program was seen to heed: "joy2 fire", "key f1"
  // Of two builds, the changes that no try came to. Of one, the code that branches and calls lead
  // to and that never ran, the largest first.
  std::vector<Unreached> never_ran;
  std::vector<std::string> notes;
};

// For input on which `diff` with these options says that the builds diverge.
HuntResult hunt_divergence(const Both<Source>& sources, const DiffOptions& comparing,
                           const HuntOptions& options);

struct TroubleOptions {
  std::vector<Silence> silences;
  bool counts_hangs = true;
};
// For a crash, a hang or a lint finding.
HuntResult hunt_trouble(const Source& program, const TroubleOptions& trouble,
                        const HuntOptions& options);

HuntResult hunt_event(Source program, const std::string& event, const HuntOptions& options);

struct Cover {
  std::vector<Script> scripts;      // the one that runs the most code first
  std::uint64_t instructions = 0;   // different ones that they run together
  std::uint64_t without_input = 0;  // that run in as many frames as the longest has
};
// For a few scripts that together run much of the program. None if it heeds no input.
Cover hunt_cover(const Source& program, const HuntOptions& options);

}  // namespace latchtrace::hunt
