#include "diff/exact/exact.hpp"

#include <fmt/core.h>

#include "analysis/frame_cache.hpp"
#include "diff/exact/emulators.hpp"
#include "diff/exact/lockstep.hpp"
#include "diff/explain/sites.hpp"
#include "diff/match/aligned.hpp"

namespace latchtrace {

namespace {

using Kind = Finding::Kind;
using Traces = Both<const Trace*>;

std::size_t equal_chunks(const Trace& a, const Trace& b) {
  const auto same = [](const Chunk& x, const Chunk& y) {
    return x.hash == y.hash && x.first_frame == y.first_frame && x.frames == y.frames;
  };
  return std::ranges::mismatch(a.chunks(), b.chunks(), same).in1 - a.chunks().begin();
}

// Each run's last chunk is always decoded, so that the comparison sees how it ends.
Both<Moment> start_after_equal_chunks(const Trace& a, const Trace& b) {
  const std::size_t fewest = std::min(a.chunks().size(), b.chunks().size());
  if (fewest == 0) return {{0, 0}, {0, 0}};
  const Moment start(a.chunks()[std::min(equal_chunks(a, b), fewest - 1)].first_frame, 0);
  return {start, start};
}

bool have_equal_chunks(const Trace& a, const Trace& b, DiffResult& result) {
  if (a.chunks().size() != b.chunks().size() || equal_chunks(a, b) != a.chunks().size())
    return false;
  result.compared_a = a.summary().instructions;
  result.compared_b = b.summary().instructions;
  return true;
}

exact::LockstepResult run_lockstep(Traces traces, Both<Moment> start, const DiffOptions& options) {
  const Both<const Header*> headers{&traces.a->header(), &traces.b->header()};
  exact::StepComparer comparer(headers);
  Both<FrameSource> frames{FrameSource(*traces.a, chunk_with_frame(*traces.a, start.a.frame())),
                           FrameSource(*traces.b, chunk_with_frame(*traces.b, start.b.frame()))};
  const auto stream = [&](Side side) {
    return exact::StepStream(&frames[side],
                             {frames[side].get(start[side].frame()), start[side].step()},
                             comparer.common().interrupts);
  };
  const auto report_progress = [&](std::uint64_t frame) {
    options.progress.advance(frame, traces.a->summary().frames);
  };
  return compare_in_lockstep(headers, comparer, {stream(Side::A), stream(Side::B)},
                             report_progress);
}

bool is_ignored(const Finding& finding, const Scope& scope) {
  return std::ranges::any_of(both_sides, [&](Side side) {
    const std::optional<Point>& point = finding.at(side);
    return point && std::ranges::any_of(scope.ignored[side], [&](AddressRange range) {
             return range.contains(point->pc) ||
                    (point->address && range.contains(*point->address));
           });
  });
}

// Adds the alignment's sites to those that are known already.
void merge_sites(std::vector<Finding> aligned, std::vector<Finding>& sites) {
  const bool had_any = !sites.empty();
  for (Finding& finding : aligned) {
    const auto known = std::ranges::find_if(sites, [&](const Finding& each) {
      return each.kind == finding.kind && each.a && finding.a && each.a->pc == finding.a->pc;
    });
    if (known != sites.end()) {
      known->count = std::max(known->count, finding.count);
      continue;
    }
    finding.consequence = finding.consequence || had_any;
    sites.push_back(std::move(finding));
  }
}

void align_the_rest(Traces traces, const DiffOptions& options, const Scope& scope,
                    DiffResult& result) {
  AlignmentOptions settings{.scope = scope, .same_program = true, .progress = options.progress};
  settings.scope.from_is_event = false;
  // The walk needs the memory as it was, so it starts at a keyframe.
  const std::size_t fewest = std::min(traces.a->chunks().size(), traces.b->chunks().size());
  std::size_t chunk = std::min(equal_chunks(*traces.a, *traces.b), fewest - 1);
  while (chunk > 0 && !traces.a->chunks()[chunk].has_keyframe) --chunk;
  settings.first_chunk = chunk;
  match::Differences found = align_runs(*traces.a, *traces.b, settings);
  const Moment last = found.candidates.empty()
                          ? Moment()
                          : std::ranges::max(found.candidates, {}, &match::Candidate::order).order;
  // The parting stays, since the reads that come after it cannot be compared.
  std::erase_if(found.candidates, [&](const match::Candidate& each) {
    return options.only_latches && each.kind != Kind::LatchRead &&
           !(found.parted && each.order == last);
  });
  std::vector<Finding> sites = findings_of(
      traces, one_for_each_place(std::move(found.candidates), {}), {result.name_a, result.name_b});
  for (Finding& site : sites) site.consequence = &site != sites.data();
  merge_sites(std::move(sites), result.sites);
  result.compared_a = found.compared.a;
  result.compared_b = found.compared.b;
  if (!found.parted) return;
  result.complete = false;
  result.notes.push_back(
      fmt::format("the runs never meet again after frame {} of {}, so the rest was not compared",
                  *found.parted, result.name_a));
}

// One run has no more steps, and the other has.
std::optional<Finding> early_end(Traces traces, Side side, const DiffResult& result) {
  const Summary& summary = traces[side]->summary();
  const StopReason reason = summary.stop.reason;
  if (reason != StopReason::Crash && reason != StopReason::Exit) return std::nullopt;
  Finding finding{.detail = fmt::format("{} {}, while {} goes on", result.name(side),
                                        reason == StopReason::Crash ? "crashes" : "ends",
                                        result.name(other(side)))};
  const std::size_t steps = FrameCache(*traces[side]).frame(summary.frames - 1).steps.size();
  for (const Side each : both_sides) {
    FrameCache frames(*traces[each]);
    const Frame& frame = frames.frame(std::min(summary.frames, traces[each]->summary().frames) - 1);
    if (frame.steps.empty()) continue;
    finding.at(each) = point_at(traces[each]->header(), frame,
                                std::clamp<std::size_t>(steps, 1, frame.steps.size()) - 1);
  }
  return finding.a || finding.b ? std::optional(finding) : std::nullopt;
}

// Steps that agree leave the bus and the chips' own events, where another emulator gives those too.
void compare_whole_events(Traces traces, const DiffOptions& options, DiffResult& result) {
  const Coverage common =
      exact::common_coverage(traces.a->header().coverage, traces.b->header().coverage);
  const bool began_together = result.maps.anchors.empty() ||
                              result.maps.anchors.front().a + result.maps.anchors.front().b == 0;
  if (!common.accesses || !common.chips || !began_together || !result.adopted.empty() ||
      result.verdict != Verdict::Identical || options.only_latches || !options.from.empty())
    return;
  exact::LockstepResult run = run_lockstep(traces, {Moment::first(), Moment::first()}, options);
  result.sites = std::move(run.findings);
  if (result.sites.empty() && run.internal) result.sites.push_back(std::move(*run.internal));
}

}  // namespace

bool are_identical(const Trace& a, const Trace& b, DiffResult& result) {
  if (have_equal_chunks(a, b, result)) return true;
  if (is_foreign(a) || is_foreign(b)) return false;
  const exact::LockstepResult run = run_lockstep({&a, &b}, start_after_equal_chunks(a, b), {});
  if (!run.findings.empty() || run.internal ||
      (run.ended.a != run.ended.b &&
       early_end({&a, &b}, run.ended.a ? Side::A : Side::B, result))) {
    return false;
  }
  result.compared_a = run.instructions.a;
  result.compared_b = run.instructions.b;
  return true;
}

void compare_exactly(const Trace& a, const Trace& b, const DiffOptions& options, const Scope& scope,
                     DiffResult& result) {
  if (have_equal_chunks(a, b, result)) return;
  const Traces traces{&a, &b};
  if (is_foreign(a) || is_foreign(b) || options.wants_kinds || !options.known.empty()) {
    exact::compare_emulators(traces, options, scope, result);
    return compare_whole_events(traces, options, result);
  }
  exact::LockstepResult lockstep =
      run_lockstep(traces, scope.from.a ? scope.from : start_after_equal_chunks(a, b), options);
  result.compared_a = lockstep.instructions.a;
  result.compared_b = lockstep.instructions.b;

  result.sites = std::move(lockstep.findings);
  if (result.sites.empty() && lockstep.ended.a != lockstep.ended.b) {
    if (auto finding = early_end(traces, lockstep.ended.a ? Side::A : Side::B, result)) {
      result.sites.push_back(std::move(*finding));
    }
  }
  if (result.sites.empty() && lockstep.internal)
    result.sites.push_back(std::move(*lockstep.internal));
  if (!result.sites.empty()) result.verdict = Verdict::Equivalent;
  std::erase_if(result.sites, [&](const Finding& finding) {
    return is_ignored(finding, scope) || (options.only_latches && finding.kind != Kind::LatchRead);
  });
  if (!lockstep.ended.a && !lockstep.ended.b) align_the_rest(traces, options, scope, result);
}

}  // namespace latchtrace
