#include "diff/exact/exact.hpp"

#include <fmt/core.h>

#include "analysis/frame_cache.hpp"
#include "base/error.hpp"
#include "diff/exact/common_start.hpp"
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

struct ExactRun {
  exact::LockstepResult lockstep;
  std::string overlooked;  // registers
  Both<std::uint64_t> first_instructions{};
};

ExactRun run_lockstep(Traces traces, Both<Moment> start, const DiffOptions& options) {
  const Both<const Header*> headers{&traces.a->header(), &traces.b->header()};
  exact::StepComparer comparer(headers);
  Both<FrameSource> frames{FrameSource(*traces.a, chunk_with_frame(*traces.a, start.a.frame())),
                           FrameSource(*traces.b, chunk_with_frame(*traces.b, start.b.frame()))};
  const auto stream = [&](Side side) {
    return exact::StepStream(&frames[side],
                             {frames[side].get(start[side].frame()), start[side].step()},
                             comparer.common().interrupts);
  };
  Both<exact::StepStream> streams{stream(Side::A), stream(Side::B)};
  ExactRun run{.first_instructions = {streams.a.at().instruction(), streams.b.at().instruction()}};
  if ((is_foreign(*traces.a) || is_foreign(*traces.b)) && !streams.a.ended() &&
      !streams.b.ended()) {
    run.overlooked = comparer.overlook_registers({streams.a.at(), streams.b.at()});
  }
  const auto report_progress = [&](std::uint64_t frame) {
    options.progress.advance(frame, traces.a->summary().frames);
  };
  run.lockstep = compare_in_lockstep(headers, comparer, std::move(streams), report_progress);
  return run;
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text;
}

void note_coverage(Traces traces, const ExactRun& run, DiffResult& result) {
  const Coverage common =
      exact::common_coverage(traces.a->header().coverage, traces.b->header().coverage);
  const CpuLayout& cpu = traces.a->machine().cpu;
  std::vector<std::string> registers;
  for (std::size_t number = 0; number < cpu.register_names.size(); ++number) {
    if ((common.registers >> number & 1U) == 0) registers.emplace_back(cpu.register_names[number]);
  }
  std::vector<std::string> missing;
  if (!common.cycles) missing.emplace_back("timing");
  if (!common.code || common.text_only_code) missing.emplace_back("code bytes");
  if (registers.size() > 3) {
    missing.emplace_back(registers.size() == cpu.register_names.size() ? "registers"
                                                                       : "most registers");
  } else {
    missing.insert(missing.end(), registers.begin(), registers.end());
  }
  if (!common.accesses) missing.emplace_back("most bus accesses");
  if (!common.chips) missing.emplace_back("the chips' own events");
  if (!missing.empty()) result.notes.push_back("not in both, so not compared: " + listed(missing));
  if (!run.overlooked.empty()) {
    result.notes.push_back(
        fmt::format("{} differed at the common start, and counted only once set", run.overlooked));
  }
  if (run.lockstep.out_of_phase) {
    result.notes.emplace_back(
        "the log has no clock, so waits and interrupts were allowed to differ");
  }
  if (run.lockstep.left_out != 0) {
    result.notes.push_back(fmt::format("{} instructions that a log leaves out were not compared",
                                       run.lockstep.left_out));
  }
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
                    Both<Moment> start, DiffResult& result) {
  const bool is_explained = !result.sites.empty();
  const bool whole = traces.a->header().coverage.accesses && traces.b->header().coverage.accesses;
  AlignmentOptions settings{
      .scope = scope, .same_program = true, .start = start, .progress = options.progress};
  settings.scope.from_is_event = false;
  if (!is_foreign(*traces.a) && !is_foreign(*traces.b)) {
    // The walk needs the memory as it was, so it starts at a keyframe.
    const std::size_t fewest = std::min(traces.a->chunks().size(), traces.b->chunks().size());
    std::size_t chunk = std::min(equal_chunks(*traces.a, *traces.b), fewest - 1);
    while (chunk > 0 && !traces.a->chunks()[chunk].has_keyframe) --chunk;
    settings.first_chunk = chunk;
    settings.start = {};
  }
  match::Differences found = align_runs(*traces.a, *traces.b, settings);
  const Moment last = found.candidates.empty()
                          ? Moment()
                          : std::ranges::max(found.candidates, {}, &match::Candidate::order).order;
  std::erase_if(found.candidates, [&](const match::Candidate& each) {
    // The reads that come after the runs have parted for good cannot be compared.
    if (each.kind == Kind::LatchRead ||
        (options.only_latches && found.parted && each.order == last))
      return false;
    // Without memory, the walk cannot tell why other values differ.
    return options.only_latches || (!whole && (is_explained || each.kind == Kind::Write));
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
  if (is_foreign(*traces.a) || is_foreign(*traces.b)) return std::nullopt;
  Finding finding{.detail = fmt::format("{} {}, while {} goes on", result.name(side),
                                        reason == StopReason::Crash ? "crashes" : "ends",
                                        result.name(other(side)))};
  for (const Side each : both_sides) {
    FrameCache frames(*traces[each]);
    const std::size_t steps = FrameCache(*traces[side]).frame(summary.frames - 1).steps.size();
    const Frame& frame = frames.frame(std::min(summary.frames, traces[each]->summary().frames) - 1);
    if (frame.steps.empty()) continue;
    finding.at(each) = point_at(traces[each]->header(), frame,
                                std::clamp<std::size_t>(steps, 1, frame.steps.size()) - 1);
  }
  return finding.a || finding.b ? std::optional(finding) : std::nullopt;
}

Both<Moment> exact_start(const Trace& a, const Trace& b, const Scope& scope,
                         const DiffResult& result) {
  if (scope.from.a) return scope.from;
  if (!is_foreign(a) && !is_foreign(b)) return start_after_equal_chunks(a, b);
  const std::optional<Both<Moment>> start = exact::find_common_start(a, b);
  if (!start) {
    fail(
        "{} and {} cannot be aligned: neither runs the instructions that the other begins with; "
        "are they of one program, loaded at one address?",
        result.name_a, result.name_b);
  }
  return *start;
}

}  // namespace

bool are_identical(const Trace& a, const Trace& b, DiffResult& result) {
  if (have_equal_chunks(a, b, result)) return true;
  if (is_foreign(a) || is_foreign(b)) return false;
  const exact::LockstepResult run =
      run_lockstep({&a, &b}, start_after_equal_chunks(a, b), {}).lockstep;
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
  const Both<Moment> start = exact_start(a, b, scope, result);
  ExactRun run = run_lockstep(traces, start, options);
  exact::LockstepResult& lockstep = run.lockstep;
  note_coverage(traces, run, result);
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
  if (!result.sites.empty() || lockstep.out_of_phase) result.verdict = Verdict::Equivalent;
  const bool stopped = !lockstep.ended.a && !lockstep.ended.b;
  std::erase_if(result.sites, [&](const Finding& finding) {
    const bool needed = stopped && lockstep.has_gaps;  // to say why the rest was not compared
    return is_ignored(finding, scope) ||
           (options.only_latches && finding.kind != Kind::LatchRead && !needed);
  });
  if (stopped && lockstep.has_gaps) result.complete = false;
  if (stopped && !lockstep.has_gaps) align_the_rest(traces, options, scope, start, result);

  if (!is_foreign(a) && !is_foreign(b)) return;
  for (const Side side : both_sides) {
    const std::uint64_t skipped = run.first_instructions[side];
    (side == Side::A ? result.compared_a : result.compared_b) -= skipped;
    if (skipped == 0) continue;
    result.notes.push_back(
        fmt::format("the common start is at instruction {} of {}", skipped, result.name(side)));
    if (!is_foreign(*traces[side]) && result.first(Kind::Timing) != nullptr) {
      result.notes.push_back(
          fmt::format("{} lacks the program's entry, so the timing may differ because the runs "
                      "began differently",
                      result.name(other(side))));
    }
  }
  result.maps.anchors = {{run.first_instructions.a, run.first_instructions.b}};
}

}  // namespace latchtrace
