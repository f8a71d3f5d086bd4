#include "diff/diff.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "analysis/runtime.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "diff/describe.hpp"
#include "diff/exact/common_start.hpp"
#include "diff/exact/emulators.hpp"
#include "diff/exact/exact.hpp"
#include "diff/explain/attribution.hpp"
#include "diff/explain/causes.hpp"
#include "diff/explain/hangs.hpp"
#include "diff/extent.hpp"
#include "diff/match/aligned.hpp"
#include "diff/on_both_sides.hpp"
#include "diff/outputs/checker.hpp"
#include "diff/printed_text.hpp"
#include "diff/reported_events.hpp"
#include "diff/same_course.hpp"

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

AlignmentOptions alignment_for(const Trace& a, const Trace& b, const DiffOptions& options,
                               const Scope& scope) {
  AlignmentOptions settings{.scope = scope, .progress = options.progress};
  if (is_foreign(a) || is_foreign(b))
    settings.start = exact::find_common_start(a, b).value_or(Both<Moment>{});
  return settings;
}

// Any two programs may each have a `main` and a `loop`.
bool share_names(const Trace& a, const Trace& b) {
  constexpr std::ptrdiff_t by_chance = 4;
  const auto is_shared = [&](const Symbol& symbol) {
    return b.header().symbols.find(symbol.name).has_value();
  };
  return std::ranges::count_if(a.header().symbols.symbols(), is_shared) > by_chance;
}

void refuse_unrelated(const DiffResult& result) {
  fail("{} and {} cannot be aligned: most of the code of each has no counterpart in the other",
       result.name_a, result.name_b);
}

// What the two programs differ in. That is settled as late as can be, since it may take the frames
// that the walk decodes anyway.
class Changes {
 public:
  Changes(Both<const Trace*> traces, const DiffOptions& options) : settled_(options.changes) {
    if (settled_) return;
    if (is_foreign(*traces.a) || is_foreign(*traces.b)) {
      settled_ = std::make_shared<const ProgramChanges>();
    } else {
      open_.emplace(*traces.a, *traces.b);
    }
  }

  [[nodiscard]] std::span<const Both<Address>> twins() const {
    return open_ ? open_->twins() : settled_->twins;
  }
  void follow(Side side, const Frame& frame) {
    if (open_) open_->follow(side, frame);
  }
  const std::shared_ptr<const ProgramChanges>& settle() {
    if (open_) settled_ = std::make_shared<const ProgramChanges>(std::move(*open_).finish());
    open_.reset();
    return settled_;
  }

 private:
  std::optional<ProgramComparison> open_;
  std::shared_ptr<const ProgramChanges> settled_;
};

void compare_aligned(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
                     Changes& pending, DiffResult& result) {
  const Trace& a = *traces.a;
  const Trace& b = *traces.b;
  Judgement& outputs = result.outputs;
  if (outputs.agree() && are_identical(a, b, result)) return;
  result.verdict = Verdict::Equivalent;
  if (options.only_outputs && outputs.agree() && outputs.covers(Output::Picture) &&
      take_same_course(traces, pending.twins())) {
    result.compared_a = a.summary().instructions;
    result.compared_b = b.summary().instructions;
    return;
  }
  if (!a.header().coverage.accesses || !b.header().coverage.accesses) {
    result.notes.emplace_back(
        "a log shows few of the reads and stores, so only those were compared");
  }

  AlignmentOptions settings = alignment_for(a, b, options, scope);
  settings.unpacked = outputs.unpacked;
  settings.twins = pending.twins();
  settings.observer = [&](Side side, const Frame& frame) { pending.follow(side, frame); };
  std::vector<Lead> leads;
  if (outputs.first) {
    settings.watched_frame = outputs.first->frame.a;
    leads = leads_to(a, b, *outputs.first, options.roms);
    for (const Lead& lead : leads) {
      for (const Side side : both_sides) {
        if (lead.stores[side]) settings.probes[side].push_back(lead.stores[side]);
      }
    }
  }
  match::Differences found = align_runs(a, b, settings);
  const ProgramChanges& changes = *pending.settle();
  const bool vouched_for = outputs.agree() && outputs.covers(Output::Picture);
  if (found.unrelated && !vouched_for && scope.ignored.a.empty() &&
      (changes.unrelated || (changes.twins.empty() && !share_names(a, b))))
    refuse_unrelated(result);
  result.compared_a = found.compared.a;
  result.compared_b = found.compared.b;
  if (found.parted) {
    result.complete = vouched_for;
    result.notes.push_back(fmt::format(
        "the runs never meet again after frame {} of {}, so no later instructions were compared",
        *found.parted, result.name_a));
  }
  if (found.taints.overflowed() && outputs.agree()) {
    result.notes.emplace_back("so many values differ that some inner findings may be missing");
  }
  attribute({traces, options, found, leads, changes}, result);
  if (found.parted && result.sites.empty() && !vouched_for) {
    fail("{} and {} cannot be aligned after frame {} of {}: they never run the same code again",
         result.name_a, result.name_b, *found.parted, result.name_a);
  }
  result.maps = std::move(found.maps);
}

// Every event counts here, so the outputs add a finding only where the events agree.
void compare_in_exact_mode(Both<const Trace*> traces, const DiffOptions& options,
                           const Scope& scope, DiffResult& result) {
  DiffOptions exact = options;
  exact.only_latches = options.only_latches || options.only_outputs;
  compare_exactly(*traces.a, *traces.b, exact, scope, result);
  if (const Finding* read = result.first(Kind::LatchRead)) note_collision(*read, result.outputs);
  // What the chips did follows from any difference that was passed over.
  const bool passed_over = !result.kinds.empty() || !result.adopted.empty();
  if (result.sites.empty() && !exact.only_latches) {
    if (auto event = compare_reported_events(traces, passed_over || scope.from.a, result))
      result.sites.push_back(*event);
  }
  if (!result.sites.empty() || result.outputs.agree()) return;
  if (!options.ignore.empty() || passed_over) {
    result.notes.push_back(
        fmt::format("the outputs differ only after {} events, and were not compared from there on",
                    !options.ignore.empty() ? "ignored"
                    : !result.kinds.empty() ? "known"
                                            : "adopted"));
    result.outputs.first.reset();
    return;
  }
  result.sites.push_back(finding_of(traces, *result.outputs.first));
}

// Calls `work` with all the points of each run's findings and their causes, both runs at once.
template <class Work>
void for_all_points(Both<const Trace*> traces, std::vector<Finding>& sites, Work work) {
  on_both_sides([&](Side side) {
    std::vector<Point*> points;
    for (Finding& site : sites) {
      const bool is_data = site.kind == Kind::Picture || site.kind == Kind::Sound;
      if (std::optional<Point>& point = site.at(side); point && !is_data) points.push_back(&*point);
      for (Cause& cause : site.causes) {
        if (cause.at && cause.side == side && cause.kind != Cause::Kind::Data)
          points.push_back(&*cause.at);
      }
    }
    work(*traces[side], points);
  });
}

void describe_sites(Both<const Trace*> traces, const DiffOptions& options, DiffResult& result) {
  for_all_points(traces, result.sites, count_occurrences);
  Finding& first = result.sites[result.first_site];
  first.context = context_of(first, *traces.a, *traces.b, result.maps);
  if (!options.explain) return;
  std::vector<Finding*> firsts{&first};
  for (const Kind kind : {Kind::Comparison, Kind::LatchRead, Kind::Write}) {
    const auto found = std::ranges::find(result.sites, kind, &Finding::kind);
    if (found != result.sites.end() && &*found != &first) firsts.push_back(&*found);
  }
  explain(*traces.a, *traces.b, result.maps, firsts);
  if (result.halt && result.halt->hangs) {
    const Side side = result.halt->side;
    Finding& hang = result.sites[result.halt->site];
    const std::vector<Cause> reasons =
        reason_for_hang(*traces[side], side, hang.at(side) ? hang.at(side)->moment() : Moment());
    hang.causes.insert(hang.causes.begin(), reasons.begin(), reasons.end());
  }
  for_all_points(traces, result.sites, show_at_callers);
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

DiffMode mode_for(const Trace& a, const Trace& b, const DiffOptions& options) {
  if (options.mode) return *options.mode;
  const bool unknown_program = (is_foreign(a) && a.header().loaded_hash == 0) ||
                               (is_foreign(b) && b.header().loaded_hash == 0);
  const bool other_hardware =
      !is_foreign(a) && !is_foreign(b) && a.machine().name != b.machine().name;
  const bool same_start = a.header().loaded_hash == b.header().loaded_hash &&
                          a.header().entry == b.header().entry &&
                          entry_registers(a) == entry_registers(b);
  return unknown_program || (same_start && !other_hardware) ? DiffMode::Exact : DiffMode::Aligned;
}

Judgement judge_runs(const Trace& a, const Trace& b, const DiffOptions& options,
                     Both<std::shared_ptr<const Survey>> surveys) {
  DiffResult names;
  name_runs(a, b, names);
  if (a.machine().family != b.machine().family) {
    fail("{} and {} cannot be aligned: one ran on the {} and the other on the {}", names.name_a,
         names.name_b, a.machine().family_name, b.machine().family_name);
  }
  const Scope scope = scope_of(a, b, options);
  OutputOptions settings{.roms = options.roms,
                         .only_collisions = options.only_latches,
                         .surveys = std::move(surveys),
                         .progress = options.progress};
  settings.waives = mode_for(a, b, options) == DiffMode::Aligned;
  // The frame in which `from` falls is partly before it.
  if (scope.from.a) settings.from = {scope.from.a.frame() + 1, scope.from.b.frame() + 1};
  if (scope.from.a && scope.from.a.step() == 0 && scope.from.b.step() == 0)
    settings.from = {scope.from.a.frame(), scope.from.b.frame()};
  Judgement outputs = judge_outputs(a, b, settings);
  if (!options.only_latches) compare_reported_pictures({&a, &b}, settings.from.a, outputs);
  if (!outputs.agree() && settings.waives && !options.ignore.empty()) {
    settings.surveys = outputs.surveys;
    AlignmentOptions alignment = alignment_for(a, b, options, scope);
    alignment.unpacked = outputs.unpacked;
    settings.intended = align_runs(a, b, alignment).intended;
    for (const Side side : both_sides) {
      for (const AddressRange range : scope.ignored[side]) {
        const bool is_chip = a.machine().chip_addresses.overlaps(range);
        if (!is_chip) settings.intended[side].push_back({range});
      }
    }
    outputs = judge_outputs(a, b, settings);
  }
  if (outputs.first)
    outputs.first->detail =
        fmt::format(fmt::runtime(outputs.first->detail), names.name_a, names.name_b);
  return outputs;
}

DiffResult diff_traces(const Trace& a, const Trace& b, const DiffOptions& options,
                       std::optional<Judgement> outputs) {
  DiffResult result{.mode = mode_for(a, b, options),
                    .outputs = outputs ? std::move(*outputs) : judge_runs(a, b, options)};
  name_runs(a, b, result);
  const Both<const Trace*> traces{&a, &b};
  const Scope scope = scope_of(a, b, options);
  const bool own_models = !is_foreign(a) && !is_foreign(b);
  Changes pending(traces, options);
  result.notes = result.outputs.notes;
  if (result.mode == DiffMode::Exact) {
    compare_in_exact_mode(traces, options, scope, result);
  } else {
    compare_aligned(traces, options, scope, pending, result);
    if (!own_models) exact::add_chip_reads(traces, options, scope, result);
    if (own_models && !options.known.empty())
      result.notes.emplace_back("known differences are between emulators, and have no effect here");
  }
  result.changes = pending.settle();
  const ProgramChanges& changes = *result.changes;
  // Two programs that stall in the same start-up code show nothing of themselves.
  if (result.sites.empty() && changes.unrelated && !changes.never_ran.empty() &&
      result.outputs.is_still)
    refuse_unrelated(result);
  if (!options.from.empty()) {
    result.notes.push_back(
        fmt::format("what comes before {} was passed over", printable(options.from)));
  }
  if (!result.sites.empty()) {
    result.verdict = Verdict::Diverged;
    if (result.mode == DiffMode::Aligned || result.kinds.empty())
      describe_sites(traces, options, result);
    if (result.mode == DiffMode::Exact && !own_models && result.kinds.empty())
      exact::name_other_kinds(options, result);
  }
  note_extent(traces, result);
  if (own_models) note_printed_text(traces, result);
  return result;
}

}  // namespace latchtrace
