#pragma once

// The options of import, golden and bisect, as typed.

#include <optional>
#include <string>
#include <vector>

#include "cli/status.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::cli {

struct ImportCommand {
  std::string log;
  std::string output;
  std::string format;
  std::string machine;
  RecordOptions reading;  // only its layout
  bool json = false;
};
Status run_import(const ImportCommand& command);

// What `hunt` and `golden init` have in common.
struct SearchOptions {
  std::optional<std::uint64_t> seconds;
  std::optional<std::uint64_t> tries;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> jobs;
};

struct GoldenCommand {
  std::vector<std::string> names;  // for `init`, programs
  std::string suite;
  std::string shard;
  std::string junit;
  std::string keep;
  std::optional<std::uint64_t> jobs;
  bool hunt = false;
  SearchOptions search;
  bool json = false;
};
Status run_golden_init(const GoldenCommand& command);
Status run_golden_list(const GoldenCommand& command);
Status run_golden_record(const GoldenCommand& command);
Status run_golden_check(const GoldenCommand& command);
Status run_golden_accept(const GoldenCommand& command);

struct OutlineCommand {
  std::string trace;
};
Status run_golden_outline(const OutlineCommand& command);

struct BisectCommand {
  std::string good;
  std::string bad;
  std::string build;
  std::string program;
  std::string record;
  RecordOptions recording;
  std::string mode;
  std::string only;
  std::vector<std::string> ignore;
  std::string known;
  std::string from;
  std::string case_name;
  std::string suite;
  std::optional<std::uint64_t> timeout;
  bool conform = false;
  std::vector<std::string> tests;
  bool incremental = false;
  bool json = false;
};
Status run_bisect(const BisectCommand& command);

}  // namespace latchtrace::cli
