#include "diff/diff.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <future>

#include "base/error.hpp"
#include "base/text.hpp"
#include "diff/describe.hpp"
#include "diff/exact/common_start.hpp"
#include "diff/exact/exact.hpp"
#include "diff/explain/causes.hpp"
#include "diff/match/aligned.hpp"

namespace latchtrace {

namespace {

using Kind = Finding::Kind;

// The least of the two paths that tells them apart.
void name_runs(const Trace& a, const Trace& b, DiffResult& result) {
  using Path = std::filesystem::path;
  const Path path_a(a.name());
  const Path path_b(b.name());
  const auto with_folder = [](const Path& path) {
    return path.parent_path().filename() / path.stem();
  };
  const std::pair<Path, Path> choices[] = {{path_a.stem(), path_b.stem()},
                                           {path_a.filename(), path_b.filename()},
                                           {with_folder(path_a), with_folder(path_b)},
                                           {path_a, path_b},
                                           {"a", "b"}};
  for (const auto& [name_a, name_b] : choices) {
    if (name_a == name_b || name_a.empty() || name_b.empty()) continue;
    result.name_a = printable(name_a.string());
    result.name_b = printable(name_b.string());
    return;
  }
}

std::vector<std::uint32_t> entry_registers(const Trace& trace) {
  Frame frame;
  if (!FrameReader(trace).next(frame)) return {};
  return {frame.before(0).begin(), frame.before(0).end()};
}

DiffMode natural_mode(const Trace& a, const Trace& b) {
  const bool unknown_program = (is_foreign(a) && a.header().loaded_hash == 0) ||
                               (is_foreign(b) && b.header().loaded_hash == 0);
  const bool same_start = a.header().loaded_hash == b.header().loaded_hash &&
                          a.header().entry == b.header().entry &&
                          entry_registers(a) == entry_registers(b);
  return unknown_program || same_start ? DiffMode::Exact : DiffMode::Aligned;
}

void compare_aligned(const Trace& a, const Trace& b, const DiffOptions& options, Scope scope,
                     DiffResult& result) {
  if (are_identical(a, b, result)) return;
  AlignmentOptions settings{.scope = std::move(scope),
                            .only_latches = options.only_latches,
                            .progress = options.progress};
  if (is_foreign(a) || is_foreign(b))
    settings.start = exact::find_common_start(a, b).value_or(Both<Moment>{});
  if (!a.header().coverage.accesses || !b.header().coverage.accesses) {
    result.notes.emplace_back(
        "a log shows few of the reads and stores, so only those were compared");
  }
  align_runs(a, b, settings, result);
  result.verdict = Verdict::Equivalent;
}

// Two builds that are recorded for the same time never get exactly as far as each other.
void judge_completeness(const Trace& a, const Trace& b, DiffResult& result) {
  constexpr std::uint64_t last_few = 64;  // instructions
  const Both<const Summary*> summaries{&a.summary(), &b.summary()};
  const bool same_length = summaries.a->stop.reason == StopReason::Frames &&
                           summaries.b->stop.reason == StopReason::Frames &&
                           summaries.a->frames == summaries.b->frames;
  if (same_length || !result.complete) return;
  // In exact mode, the only anchor is a log's common start.
  const bool starts_late = result.mode == DiffMode::Exact && !result.maps.anchors.empty();
  const Correspondence::Anchor start =
      starts_late ? result.maps.anchors.front() : Correspondence::Anchor{};
  const Both<std::uint64_t> reached{start.a + result.compared_a, start.b + result.compared_b};
  for (const Side side : both_sides) {
    const std::uint64_t total = summaries[side]->instructions;
    const std::uint64_t left = total - std::min(total, reached[side]);
    if (left <= (result.verdict == Verdict::Identical ? 0 : last_few)) continue;
    result.complete = false;
    result.notes.push_back(
        fmt::format("{} ends first, so the last {} instructions of {} were not compared",
                    result.name(other(side)), left, result.name(side)));
  }
}

void count_all_occurrences(const Trace& a, const Trace& b, std::vector<Finding>& sites) {
  const auto count = [&](const Trace& trace, Side side) {
    std::vector<Point*> points;
    for (Finding& site : sites) {
      if (std::optional<Point>& point = site.at(side)) points.push_back(&*point);
    }
    count_occurrences(trace, points);
  };
  std::future<void> in_b = std::async(std::launch::async, count, std::cref(b), Side::B);
  count(a, Side::A);
  in_b.get();
}

void describe_sites(const Trace& a, const Trace& b, const DiffOptions& options,
                    DiffResult& result) {
  count_all_occurrences(a, b, result.sites);
  Finding& first = result.sites.front();
  first.context = context_of(first, a, b, result.maps);
  if (!options.explain) return;
  std::vector<Finding*> firsts;
  for (const Kind kind : {Kind::Comparison, Kind::LatchRead, Kind::Write}) {
    const auto found = std::ranges::find(result.sites, kind, &Finding::kind);
    if (found != result.sites.end()) firsts.push_back(&*found);
  }
  explain(a, b, result.maps, firsts);
}

}  // namespace

std::string_view name_of(DiffMode mode) { return mode == DiffMode::Exact ? "exact" : "aligned"; }

std::string_view name_of(Verdict verdict) {
  constexpr std::string_view names[] = {"identical", "equivalent", "diverged"};
  return names[static_cast<std::size_t>(verdict)];
}

const Finding* DiffResult::first(Finding::Kind kind) const {
  const auto found = std::ranges::find(sites, kind, &Finding::kind);
  return found == sites.end() ? nullptr : &*found;
}

DiffResult diff_traces(const Trace& a, const Trace& b, const DiffOptions& options) {
  DiffResult result;
  name_runs(a, b, result);
  if (a.machine().family != b.machine().family) {
    fail("{} and {} cannot be aligned: one ran on the {} and the other on the {}", result.name_a,
         result.name_b, a.machine().family_name, b.machine().family_name);
  }
  Scope scope = scope_of(a, b, options);
  result.mode = options.mode ? *options.mode : natural_mode(a, b);
  if (result.mode == DiffMode::Exact) {
    compare_exactly(a, b, options, scope, result);
  } else {
    compare_aligned(a, b, options, std::move(scope), result);
  }
  if (!options.from.empty()) {
    result.notes.push_back(
        fmt::format("what comes before {} was passed over", printable(options.from)));
  }
  if (!result.sites.empty()) {
    result.verdict = Verdict::Diverged;
    describe_sites(a, b, options, result);
  }
  judge_completeness(a, b, result);
  return result;
}

}  // namespace latchtrace
