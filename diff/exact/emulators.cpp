#include "diff/exact/emulators.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "diff/describe.hpp"
#include "diff/exact/behaviours.hpp"
#include "diff/exact/common_start.hpp"
#include "diff/exact/exact.hpp"
#include "diff/exact/follow/follower.hpp"
#include "diff/exact/kind_tally.hpp"
#include "diff/exact/rejoin/rejoiner.hpp"

namespace latchtrace::exact {

namespace {

void note_coverage(Both<const Trace*> traces, DiffResult& result) {
  const Coverage common = common_coverage(traces.a->header().coverage, traces.b->header().coverage);
  const CpuLayout& cpu = traces.a->machine().cpu;
  std::vector<std::string_view> registers;
  for (std::size_t number = 0; number < cpu.register_names.size(); ++number) {
    if ((common.registers >> number & 1U) == 0) registers.push_back(cpu.register_names[number]);
  }
  std::vector<std::string_view> missing;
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
  if (!missing.empty())
    result.notes.push_back(
        fmt::format("not in both, so not compared: {}", fmt::join(missing, ", ")));
}

void note_late_start(Both<const Trace*> traces, DiffResult& result) {
  if (result.maps.anchors.empty()) return;
  const Correspondence::Anchor start = result.maps.anchors.front();
  for (const Side side : both_sides) {
    const std::uint64_t skipped = side == Side::A ? start.a : start.b;
    if (skipped == 0) continue;
    result.notes.push_back(
        fmt::format("the common start is at instruction {} of {}", skipped, result.name(side)));
    if (is_foreign(*traces[side]) || !is_foreign(*traces[other(side)]) || result.kinds.empty())
      continue;
    result.notes.push_back(fmt::format(
        "{} lacks the program's entry, so the timing may differ because the runs began differently",
        result.name(other(side))));
  }
}

void describe_findings(Both<const Trace*> traces, DiffResult& result) {
  for (const Side side : both_sides) {
    std::vector<Point*> points;
    for (Finding& site : result.sites) points.push_back(&*site.at(side));
    for (DifferenceKind& kind : result.kinds) points.push_back(&*kind.first.at(side));
    count_occurrences(*traces[side], points);
  }
  if (result.sites.empty()) return;
  Finding& first = result.sites.front();
  first.context = context_of(first, *traces.a, *traces.b, result.maps);
}

// False if the runs have no common start.
bool carry_on(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
              DiffResult& result) {
  const Both<bool> foreign{is_foreign(*traces.a), is_foreign(*traces.b)};
  if (foreign.a != foreign.b && follow_log(traces, options, scope, result)) return true;
  std::optional<Both<Moment>> start = scope.from;
  if (!scope.from.a) {
    start = foreign.a || foreign.b ? find_common_start(*traces.a, *traces.b)
                                   : Both<Moment>{Moment::first(), Moment::first()};
  }
  if (!start) return false;
  const std::string overlooked = rejoin_runs(traces, *start, options, scope, result);
  if (!overlooked.empty()) {
    result.notes.push_back(
        fmt::format("{} differed at the common start, and counted only once set", overlooked));
  }
  describe_findings(traces, result);
  return true;
}

}  // namespace

void compare_emulators(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
                       DiffResult& result) {
  note_coverage(traces, result);
  if (!carry_on(traces, options, scope, result)) {
    fail(
        "{} and {} cannot be aligned: neither runs the instructions that the other begins with; "
        "are they of one program, loaded at one address?",
        result.name_a, result.name_b);
  }
  note_late_start(traces, result);
}

void name_other_kinds(const DiffOptions& options, DiffResult& result) {
  std::vector<Finding> unknown;
  for (const Finding& site : result.sites) {
    const Behaviour behaviour{site.detail.empty() ? fmt::format("a {} differs", name_of(site.kind))
                                                  : site.detail};
    const bool known = is_known(behaviour, options.known);
    result.kinds.push_back({behaviour, site.count, known, site});
    if (!known) unknown.push_back(site);
  }
  result.sites = std::move(unknown);
  if (!result.sites.empty()) return;
  result.verdict = Verdict::Equivalent;
  result.outputs.first.reset();
}

void add_chip_reads(Both<const Trace*> traces, const DiffOptions& options, const Scope& scope,
                    DiffResult& result) {
  DiffResult exact{.name_a = result.name_a, .name_b = result.name_b};
  if (!carry_on(traces, options, scope, exact)) return;
  for (DifferenceKind& kind : exact.kinds) {
    if (kind.behaviour.name == other_code) break;
    if (!kind.first.in_chip) continue;
    const auto same_place = [&](const Finding& site) {
      return site.a && site.a->pc == kind.first.a->pc;
    };
    if (kind.known) {
      std::erase_if(result.sites, same_place);
      result.first_site = 0;
    } else if (std::ranges::none_of(result.sites, same_place)) {
      Finding& site = result.sites.emplace_back(kind.first);
      site.a->occurrence = site.b->occurrence = 0;  // they are counted with the other sites
    }
    result.kinds.push_back(std::move(kind));
  }
}

}  // namespace latchtrace::exact
