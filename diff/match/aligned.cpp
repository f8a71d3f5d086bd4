#include "diff/match/aligned.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "diff/match/pointers.hpp"
#include "diff/match/sites.hpp"
#include "diff/match/unpacking.hpp"
#include "diff/match/walker.hpp"

namespace latchtrace {

namespace match {

namespace {

using Kind = Finding::Kind;

// Branches, jumps and returns are not paired by the walk. Those that follow a pair correspond too.
AddressMap code_map_from(const Alignment& alignment, Side side) {
  const SiteTable& own = alignment.runs[side].code;
  const SiteTable& theirs = alignment.runs[other(side)].code;
  std::vector<AddressMap::Entry> entries;
  for (const Site& site : own.sites()) {
    const Site* from = &site;
    const Site* to = site.partner;
    while (to != nullptr) {
      entries.push_back({from->pc, to->pc});
      if (from->instruction.length == 0) break;
      from = own.find_executed(from->next_pc());
      to = theirs.find_executed(to->next_pc());
      if (from == nullptr || to == nullptr || from->role != Site::Role::ControlOnly ||
          to->role != Site::Role::ControlOnly || from->instruction.flow != to->instruction.flow) {
        break;
      }
    }
  }
  return AddressMap(std::move(entries));
}

// Two programs that have little in common can be walked as if each had added its own code.
bool have_little_in_common(const Alignment& alignment, const WalkSummary& walk) {
  const auto mostly_unshared = [&](Side side) {
    std::size_t shared = 0;
    std::size_t unshared = 0;
    for (const Site& site : alignment.runs[side].code.sites()) {
      if (!site.executed() || site.role != Site::Role::Work) continue;
      shared += site.partner != nullptr ? 1 : 0;
      unshared += site.partner == nullptr && (site.runs_alone || walk.parted_for_good) ? 1 : 0;
    }
    return unshared > 2 * shared;
  };
  return std::ranges::all_of(both_sides, mostly_unshared);
}

void judge_stores(Alignment& alignment, Stores& stores, const DisplayLog& display,
                  const WalkSummary& walk) {
  // A recording that was cut may end between one run's store and the other's.
  const auto horizon = [&](Side side) {
    const bool cut =
        !walk.parted_for_good && (alignment.runs.a.was_cut() || alignment.runs.b.was_cut());
    const bool one_frame = walk.end[side].frame() == 0;
    return cut && !one_frame ? walk.end[side].frame() : walk.end[side].frame() + 1;
  };
  stores.expire({horizon(Side::A), horizon(Side::B)});
  for (const Candidate& store : display.visible_differences()) {
    if (alignment.runs.a.was_unpacking(store.order)) continue;
    if (alignment.candidates.add(store) &&
        (store.data.a.chip || !alignment.taints.is_harmless(store.taint))) {
      alignment.taints.confirm(store.taint);
    }
  }
}

void judge_lists(Alignment& alignment, CopperLists& copper, const DisplayLog& display,
                 const WalkSummary& walk) {
  copper.compare(walk.end);
  for (const Candidate& store : display.lone_stores()) {
    const Side side = store.at.a ? Side::A : Side::B;
    if (copper.register_fed_by(side, store.data[side].address) &&
        !alignment.runs.a.was_unpacking(store.order)) {
      alignment.candidates.add(store);
    }
  }
}

// Timing excuses a comparison, but not so often that much of the runs goes uncompared.
void judge_timing(Alignment& alignment, const WalkSummary& walk, DiffResult& result) {
  if (!walk.first_timing_divergence) return;
  result.notes.push_back(
      fmt::format("comparisons that only timing decided: {}; instructions after them that were not "
                  "compared: {}",
                  walk.timing_divergences, walk.timing_gaps));
  if (walk.timing_gaps <= walk.pairs / 8 && !walk.parted_for_good) return;
  Candidate candidate = *walk.first_timing_divergence;
  candidate.kind = Kind::Timing;
  candidate.count = walk.timing_divergences;
  candidate.detail = "what the program does from here on depends on exactly when it got here";
  alignment.candidates.add(candidate);
}

}  // namespace

}  // namespace match

void align_runs(const Trace& a, const Trace& b, const AlignmentOptions& options,
                DiffResult& result) {
  using namespace match;
  Alignment alignment(a, b, options);
  DisplayLog display;
  CopperLists copper(alignment);
  for (const Side side : both_sides) {
    alignment.runs[side].frames.observe([&, side](const Frame& frame) {
      RunState& run = alignment.runs[side];
      display.observe(side, frame);
      copper.observe(side, frame);
      for (const Displayed& row : frame.displayed) {
        if (row.layer == Layer::Screen) run.video_bank = row.address & -run.machine.video_bank_size;
      }
    });
  }
  Stores stores(alignment, display);
  Values values(alignment, stores);
  WalkSummary walk = Walker(alignment, stores, values).walk();

  note_unpaired_unpacked_code(alignment);
  judge_stores(alignment, stores, display, walk);

  judge_lists(alignment, copper, display, walk);
  if (!options.same_program) judge_timing(alignment, walk, result);
  acquit_stored_pointers(alignment, copper);
  std::vector<Candidate> candidates = standing_candidates(alignment);
  // A blit's output differs as soon as its input does, so any other finding says more.
  if (candidates.empty() && values.blit_difference() &&
      alignment.candidates.add(*values.blit_difference())) {
    candidates = {*values.blit_difference()};
  }
  const bool explained = std::ranges::any_of(candidates, [](const Candidate& candidate) {
    return candidate.kind == Kind::Comparison && candidate.branch.a && candidate.branch.b;
  });
  if (!options.same_program && options.scope.ignored.a.empty() &&
      !(explained && walk.parted_for_good) && have_little_in_common(alignment, walk)) {
    fail(
        "{} and {} cannot be aligned: most of the code that each runs has no counterpart in the "
        "other",
        result.name_a, result.name_b);
  }
  if (options.only_latches) {
    const Candidate last = candidates.empty() ? Candidate{} : candidates.back();
    std::erase_if(candidates, [](const Candidate& each) { return each.kind != Kind::LatchRead; });
    // The reads that come after the runs have parted for good cannot be compared.
    if (walk.parted_for_good && last.order && last.kind != Kind::LatchRead)
      candidates.push_back(last);
  }
  if (walk.parted_for_good && candidates.empty() && !options.same_program) {
    fail("{} and {} cannot be aligned after frame {} of {}: they never run the same code again",
         result.name_a, result.name_b, walk.end.a.frame(), result.name_a);
  }

  result.sites = findings_of(alignment, candidates, {result.name_a, result.name_b});
  result.compared_a = walk.instructions.a;
  result.compared_b = walk.instructions.b;
  if (walk.parted_for_good) {
    result.complete = false;
    result.notes.push_back(
        fmt::format("the runs never meet again after frame {} of {}, so the rest was not compared",
                    walk.end.a.frame(), result.name_a));
  }
  if (options.same_program) return;
  result.maps = {.code_to_b = code_map_from(alignment, Side::A),
                 .code_to_a = code_map_from(alignment, Side::B),
                 .data_to_b = alignment.data.map_from(Side::A),
                 .data_to_a = alignment.data.map_from(Side::B),
                 .anchors = std::move(walk.anchors)};
}

}  // namespace latchtrace
