#pragma once

// latchtrace.toml, as docs/golden.md describes it. Addresses, ranges and positions stay as they
// were typed, since only a run has the symbols; paths are ready to open.

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diff/diff.hpp"
#include "lint/silence.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::golden {

inline constexpr std::string_view suite_file_name = "latchtrace.toml";
inline constexpr std::size_t max_suite_size = 2U << 20U;  // parsing takes sixty times as much
inline constexpr std::uint32_t max_picture_side = 4096;
inline constexpr std::size_t max_expected_size = 16U << 20U;  // of an oracle's file

struct ExpectedMemory {
  std::string label;  // for messages: "memory 'the case table'"
  std::string at;
  std::string when;  // a position; empty for the end of the run
  // One of these three. Values of more than a byte are in the CPU's byte order.
  std::vector<std::uint32_t> values;
  std::filesystem::path file;
  std::string sha256;
  unsigned value_size = 1;   // 0 for a marker: the bus's width, or more if the value needs it
  std::uint32_t length = 0;  // what `sha256` covers
  std::uint32_t stride = 0;  // from one value to the next; 0 for no gaps
};

struct ExpectedCode {
  std::filesystem::path executable;
  std::string range;  // at the end of the run; empty for all of it, at the entry
};

// In the coordinates of `replay --screenshot`.
struct ExpectedPicture {
  std::string label;
  std::string when;
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  // Either a PNG, or rows of characters that stand for colours.
  std::filesystem::path file;
  std::vector<std::string> rows;
  std::map<char, std::uint32_t> colours;
  std::uint32_t scale = 1;
};

struct Pin {
  std::filesystem::path file;
  std::string sha256;
};

struct ExpectedDivergence {
  std::string from;  // another case
  std::string at;    // in this case's program
  std::string kind;  // as in JSON; empty for the first finding of any
  std::optional<std::uint64_t> occurrence;
  std::vector<std::uint32_t> operands;
};

struct Expectations {
  std::string program_sha256;
  std::vector<Pin> sources;
  std::optional<std::vector<Pin>> firmware;  // all that the run may use
  std::string stop;
  std::vector<std::string> reaches;
  std::string signature;
  std::vector<ExpectedCode> code;
  std::vector<ExpectedMemory> memory;
  std::vector<ExpectedPicture> pictures;
  std::string identical_to;
  std::string equivalent_to;
  std::optional<ExpectedDivergence> diverges;
  bool clean_lint = false;

  // Whether there is any but the pins.
  [[nodiscard]] bool judge_the_run() const;
};

struct Case {
  std::string name;
  // Either a program, or a command that writes another emulator's run to $LATCHTRACE_OUT.
  std::filesystem::path program;
  std::string command;
  RecordOptions recording;
  std::filesystem::path golden;  // empty if its expectations are all
  std::string compare;           // as typed, or empty for the differ's choice
  DiffOptions diff;
  Expectations expect;
  std::vector<Silence> lint_off;  // those of the defaults too
};

struct Suite {
  std::filesystem::path file;
  std::vector<Case> cases;
  std::vector<Silence> lint_off;  // of the defaults

  [[nodiscard]] std::filesystem::path folder() const {
    return file.has_parent_path() ? file.parent_path() : ".";
  }
  // Null if there is none.
  [[nodiscard]] const Case* find(std::string_view name) const;
};

// Errors name the file and the line.
Suite parse_suite(std::string_view text, const std::filesystem::path& file);

// Its paths are relative to the suite's folder.
struct FirstCase {
  std::string name;
  std::filesystem::path program;
  std::filesystem::path input;  // or empty
  std::uint64_t frames = 0;     // of that
};

// A name for a case, made from `stem`, that is not among `taken`. It is added there.
std::string new_case_name(std::string stem, std::set<std::string>& taken);
std::string first_suite_text(const std::vector<FirstCase>& cases);

}  // namespace latchtrace::golden
