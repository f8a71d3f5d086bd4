#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.hpp"
#include "diff/correspondence.hpp"
#include "diff/finding.hpp"
#include "diff/kinds.hpp"
#include "diff/outputs/judgement.hpp"
#include "diff/programs/never_ran.hpp"

namespace latchtrace {

enum class DiffMode : std::uint8_t { Exact, Aligned };
enum class Verdict : std::uint8_t { Identical, Equivalent, Diverged };

std::string_view name_of(DiffMode mode);
std::string_view name_of(Verdict verdict);

struct DiffOptions {
  std::optional<DiffMode> mode;  // otherwise chosen from the traces
  bool only_latches = false;
  bool only_outputs = false;  // no inner findings
  // As typed: each is resolved in each trace, where a symbol may stand for another address.
  std::vector<std::string> ignore;      // symbols and ranges, of code or data
  std::string from;                     // a position, or empty
  bool explain = true;                  // whether to look for causes
  std::size_t guess = 0;                // which of the likely causes to blame
  Both<std::vector<std::string>> roms;  // files: the firmware that the user chose for each run
  std::vector<Behaviour> known;         // differences between emulators to pass over
  std::shared_ptr<const ProgramChanges> changes;  // if an earlier diff has found them
  bool wants_kinds = false;                       // also of two traces that hold every event
  Progress progress;
};

// Where one run hangs, crashes or ends.
struct HaltSite {
  std::size_t site = 0;
  Side side = Side::A;
  bool hangs = false;
};

struct DiffResult {
  Verdict verdict = Verdict::Identical;
  DiffMode mode = DiffMode::Exact;
  std::string name_a, name_b;  // short and distinct, for reports

  Judgement outputs;
  std::vector<Finding> sites;  // in order of their first divergence
  std::size_t first_site = 0;  // the earliest on the way to the first output that differs
  std::optional<HaltSite> halt;
  // For each likely cause of the first, what would put it right in each run.
  std::vector<Both<std::vector<Loan>>> remedies;
  bool blames_edit = false;  // the programs differ where its cause lies
  std::shared_ptr<const ProgramChanges> changes = std::make_shared<ProgramChanges>();
  bool missed_until = false;  // a run never came to the event that it was to stop at

  // Between emulators.
  std::vector<DifferenceKind> kinds;  // in order of their first examples
  std::vector<Adoption> adopted;
  std::optional<Both<Beam>> other_starts;  // where the beam was as each began, if that differs

  std::uint64_t compared_a = 0;  // instructions
  std::uint64_t compared_b = 0;
  bool complete = true;
  std::vector<std::string> notes;  // what was not compared, and why
  Correspondence maps;

  // Null if there is none.
  [[nodiscard]] const Finding* first() const {
    return sites.empty() ? nullptr : &sites[first_site];
  }
  [[nodiscard]] bool passes() const { return verdict != Verdict::Diverged && !missed_until; }
  [[nodiscard]] const Finding* first(Finding::Kind kind) const;
  [[nodiscard]] const std::string& name(Side side) const {
    return side == Side::A ? name_a : name_b;
  }
};

DiffMode mode_for(const Trace& a, const Trace& b, const DiffOptions& options);

// The outputs alone, as far as that takes no pairing of instructions. `surveys` are from an
// earlier judgement of the same run.
Judgement judge_runs(const Trace& a, const Trace& b, const DiffOptions& options,
                     Both<std::shared_ptr<const Survey>> surveys = {});

// Compares two traces as they are; see Comparison for lending. `outputs` is what judge_runs() gave,
// if it has been asked. Throws an Error if the runs cannot be aligned.
DiffResult diff_traces(const Trace& a, const Trace& b, const DiffOptions& options = {},
                       std::optional<Judgement> outputs = {});

// The first difference between two recordings of one frame, in what both headers' Coverage holds.
// Occurrences are not counted.
std::optional<Finding> first_difference(const Header& header_a, const Frame& a,
                                        const Header& header_b, const Frame& b);

}  // namespace latchtrace
