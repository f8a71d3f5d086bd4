#include "diff/explain/sites.hpp"

#include <fmt/core.h>

#include <numeric>
#include <unordered_map>

#include "analysis/frame_cache.hpp"
#include "diff/describe.hpp"
#include "diff/match/candidates.hpp"

namespace latchtrace {

namespace {

using match::Candidate;

// A store that only B makes lies before the instruction that A was at, and an instruction reads
// before it stores or decides.
auto rank_of(const Candidate& candidate) {
  return std::tuple(candidate.order, static_cast<bool>(candidate.at.a), candidate.at.b,
                    candidate.kind != Finding::Kind::LatchRead,
                    candidate.kind != Finding::Kind::Write, candidate.kind);
}

// An instruction that both builds have is one site, whichever runs execute it.
std::uint64_t site_of(const Correspondence& maps, Candidate candidate) {
  const std::optional<Address> in_a =
      candidate.at.a ? std::nullopt : maps.code_to_a.find(candidate.at.b.pc());
  if (in_a) candidate.at.a = {0, 0, *in_a};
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
  Point point = point_near(frames, at);
  if (point.text.empty()) return point;
  const Frame& frame = frames.frame(point.frame);
  if (candidate.kind == Finding::Kind::Comparison) {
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
    const bool within =
        candidate.kind == Finding::Kind::Write && part.address - whole.address < whole.size;
    set_access(point, header, within ? whole : part);
  }
  return point;
}

}  // namespace

std::vector<Candidate> one_for_each_place(std::vector<Candidate> candidates,
                                          const Correspondence& maps) {
  std::ranges::stable_sort(candidates, {}, rank_of);
  std::vector<Candidate> standing;
  std::unordered_map<std::uint64_t, std::size_t> by_place;
  for (const Candidate& candidate : candidates) {
    const auto [entry, is_new] = by_place.try_emplace(site_of(maps, candidate), standing.size());
    if (is_new) {
      standing.push_back(candidate);
    } else {
      standing[entry->second].count += candidate.count;
    }
  }
  return standing;
}

std::vector<Finding> findings_of(Both<const Trace*> traces,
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
         .count = std::max<std::uint64_t>(candidate.count, 1),
         .in_chip = candidate.data.a.chip || candidate.data.b.chip});
  }
  std::vector<std::size_t> order(candidates.size());
  for (const Side side : both_sides) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return candidates[index].at[side]; });
    FrameCache frames(*traces[side]);
    for (const std::size_t index : order) {
      if (!candidates[index].at[side]) continue;
      findings[index].at(side) = point_of(candidates[index], side, frames);
    }
  }

  return findings;
}

}  // namespace latchtrace
