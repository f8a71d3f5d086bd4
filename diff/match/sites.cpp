#include "diff/match/sites.hpp"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "analysis/frame_cache.hpp"
#include "diff/describe.hpp"

namespace latchtrace::match {

namespace {

using Kind = Finding::Kind;

// A store that only B makes lies before the instruction that A was at, and an instruction reads
// before it stores or decides.
auto rank_of(const Candidate& candidate) {
  return std::tuple(candidate.order, static_cast<bool>(candidate.at.a), candidate.at.b,
                    candidate.kind != Kind::LatchRead, candidate.kind != Kind::Write,
                    candidate.kind);
}

// An instruction that both builds have is one site, whichever runs execute it.
std::uint64_t site_of(const Alignment& alignment, Candidate candidate) {
  if (!candidate.at.a && !candidate.by_copper) {
    const Site* site = alignment.runs.b.code.find_executed(candidate.at.b.pc());
    if (site != nullptr && site->partner != nullptr) candidate.at.a = {0, 0, site->partner->pc};
  }
  if (candidate.at.a) candidate.at.b = {};
  return place_of(candidate);
}

// A run that has ended is at no step; its last stands for it.
Point point_near(FrameCache& frames, Moment at) {
  const Header& header = frames.trace().header();
  for (std::uint64_t number = at.frame();; --number) {
    const Frame& frame = frames.frame(number);
    if (frame.steps.empty() && number == 0) return {};
    if (frame.steps.empty()) continue;
    const std::size_t last = frame.steps.size() - 1;
    return point_at(header, frame, number == at.frame() ? std::min(at.step(), last) : last);
  }
}

Point point_of(const Candidate& candidate, Side side, FrameCache& frames) {
  const Header& header = frames.trace().header();
  const Moment at = candidate.at[side];
  if (candidate.by_copper) {
    const Frame& frame = frames.frame(at.frame());
    return point_at(header, frame,
                    *std::ranges::find(frame.copper_writes, at.pc(), &CopperWrite::source));
  }
  Point point = point_near(frames, at);
  if (point.text.empty()) return point;
  const Frame& frame = frames.frame(point.frame);
  if (candidate.kind == Kind::Comparison) {
    point.operands = comparison_operands(header.machine->cpu.id, frame, point.step);
    if (const Moment branch = candidate.branch[side]) {
      point.outcome = branch_outcome(header, frames.frame(branch.frame()), branch.step());
    }
  } else if (candidate.data[side]) {
    // A store may have been judged by one of its bytes.
    const Datum whole = data_accesses(instruction_at(header.machine->cpu.id, frame, point.step),
                                      frame.accesses_of(frame.steps[point.step]))
                            .write;
    const Datum& part = candidate.data[side];
    const bool within = candidate.kind == Kind::Write && part.address - whole.address < whole.size;
    set_access(point, header, within ? whole : part);
  }
  return point;
}

// A finding is a consequence if what differs there has been reported before. What a latch holds or
// a run does at last may come from anything that went wrong earlier.
void mark_consequences(const Alignment& alignment, const std::vector<Candidate>& candidates,
                       std::vector<Finding>& findings) {
  std::set<Taint> reported;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const Candidate& candidate = candidates[index];
    const std::vector<Taint> ancestry = alignment.taints.ancestry(candidate.taint);
    const bool untraceable = candidate.kind == Kind::LatchRead || candidate.kind == Kind::Flow;
    findings[index].consequence =
        (untraceable && index != 0) ||
        std::ranges::any_of(ancestry, [&](Taint taint) { return reported.contains(taint); });
    reported.insert(candidate.taint);
  }
}

}  // namespace

std::vector<Candidate> standing_candidates(const Alignment& alignment) {
  std::vector<Candidate> all;
  std::ranges::copy_if(
      alignment.candidates.all(), std::back_inserter(all), [&](const Candidate& each) {
        if (each.stands == Stands::IfConfirmed) return alignment.taints.is_confirmed(each.taint);
        return each.stands == Stands::Always || !alignment.taints.is_harmless(each.taint);
      });
  std::ranges::stable_sort(all, {}, rank_of);
  std::vector<Candidate> standing;
  std::unordered_map<std::uint64_t, std::size_t> by_place;
  for (const Candidate& candidate : all) {
    const auto [entry, is_new] =
        by_place.try_emplace(site_of(alignment, candidate), standing.size());
    if (is_new) {
      standing.push_back(candidate);
    } else {
      standing[entry->second].count += candidate.count;
    }
  }
  return standing;
}

std::vector<Finding> findings_of(const Alignment& alignment,
                                 const std::vector<Candidate>& candidates,
                                 Both<std::string_view> names) {
  std::vector<Finding> findings;
  findings.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    findings.push_back(
        {.kind = candidate.kind,
         .latch = candidate.latch,
         .detail = fmt::format(fmt::runtime(candidate.detail), names[candidate.subject],
                               names[other(candidate.subject)]),
         .count = candidate.count});
  }
  std::vector<std::size_t> order(candidates.size());
  for (const Side side : both_sides) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return candidates[index].at[side]; });
    FrameCache frames(alignment.runs[side].trace);
    for (const std::size_t index : order) {
      if (!candidates[index].at[side]) continue;
      findings[index].at(side) = point_of(candidates[index], side, frames);
    }
  }
  mark_consequences(alignment, candidates, findings);
  return findings;
}

}  // namespace latchtrace::match
