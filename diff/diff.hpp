#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.hpp"
#include "diff/correspondence.hpp"
#include "diff/finding.hpp"

namespace latchtrace {

enum class DiffMode : std::uint8_t { Exact, Aligned };
enum class Verdict : std::uint8_t { Identical, Equivalent, Diverged };

std::string_view name_of(DiffMode mode);
std::string_view name_of(Verdict verdict);

struct DiffOptions {
  std::optional<DiffMode> mode;  // otherwise chosen from the traces
  bool only_latches = false;
  // As typed: each is resolved in each trace, where a symbol may stand for another address.
  std::vector<std::string> ignore;  // symbols and ranges, of code or data
  std::string from;                 // a position, or empty
  bool explain = true;              // whether to look for causes
  Progress progress;
};

struct DiffResult {
  Verdict verdict = Verdict::Identical;
  DiffMode mode = DiffMode::Exact;
  std::string name_a, name_b;  // short and distinct, for reports

  std::vector<Finding> sites;  // in order of their first divergence

  std::uint64_t compared_a = 0;  // instructions
  std::uint64_t compared_b = 0;
  bool complete = true;
  std::vector<std::string> notes;  // what was not compared, and why
  Correspondence maps;

  // Null if there is none.
  [[nodiscard]] const Finding* first() const { return sites.empty() ? nullptr : sites.data(); }
  [[nodiscard]] const Finding* first(Finding::Kind kind) const;
  [[nodiscard]] const std::string& name(Side side) const {
    return side == Side::A ? name_a : name_b;
  }
};

// Throws an Error if the runs cannot be aligned.
DiffResult diff_traces(const Trace& a, const Trace& b, const DiffOptions& options = {});

// The first difference between two recordings of one frame, in what both headers' Coverage holds.
// Occurrences are not counted.
std::optional<Finding> first_difference(const Header& header_a, const Frame& a,
                                        const Header& header_b, const Frame& b);

}  // namespace latchtrace
