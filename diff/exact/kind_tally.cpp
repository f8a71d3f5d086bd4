#include "diff/exact/kind_tally.hpp"

#include <algorithm>

namespace latchtrace::exact {

namespace {

// A fault in the timing of DMA shows at nearly every instruction of a program.
constexpr std::size_t most_sites_of_a_kind = 32;

std::string_view name_of(Inherited what) {
  constexpr std::string_view names[] = {"RAM",
                                        "screen",
                                        "jiffy clock",
                                        "timer phase",
                                        "cursor",
                                        "firmware",
                                        "results of untraced code",
                                        "chip registers",
                                        "open bus",
                                        "SID voice 3",
                                        "collisions with inherited graphics",
                                        "calls to a drive",
                                        "time of input",
                                        "the other stack"};
  return names[static_cast<std::size_t>(what)];
}

std::uint64_t order_of(const Finding& finding) { return finding.b ? finding.b->instruction : 0; }

}  // namespace

bool is_known(const Behaviour& behaviour, std::span<const Behaviour> known) {
  return std::ranges::any_of(known, [&](const Behaviour& each) { return each.covers(behaviour); });
}

bool KindTally::is_ignored(const Occurrence& occurrence) const {
  const auto holds = [&](AddressRange range) {
    return range.contains(occurrence.pc) ||
           (occurrence.address && range.contains(*occurrence.address));
  };
  return std::ranges::any_of(scope_->ignored.a, holds) ||
         std::ranges::any_of(scope_->ignored.b, holds);
}

void KindTally::add(const Occurrence& occurrence, const Example& example) {
  if (!is_open_) return;
  ++count_;
  if (is_ignored(occurrence)) return;
  if (options_->only_latches && occurrence.kind != Finding::Kind::LatchRead) return;
  const Behaviour& behaviour = occurrence.behaviour;
  const auto described = [&] {
    Finding finding = example();
    finding.kind = occurrence.kind;
    finding.consequence = behaviour.name.empty();
    if (!finding.consequence)
      finding.detail = behaviour.text() + (finding.detail.empty() ? "" : "; ") + finding.detail;
    return finding;
  };

  const bool known = is_known(behaviour, options_->known);
  if (!behaviour.name.empty()) {
    auto kind = std::ranges::find_if(kinds_, [&](const DifferenceKind& each) {
      return each.known == known && each.behaviour.name == behaviour.name;
    });
    if (kind == kinds_.end()) kind = kinds_.insert(kind, {behaviour, 0, known, described()});
    kind->behaviour.widen_to(behaviour);
    kind->first.count = ++kind->count;
  }
  if (known) return;
  const std::tuple place(occurrence.kind, occurrence.pc, behaviour.name);
  if (const auto site = sites_.find(place); site != sites_.end()) {
    ++site->second.count;
  } else if (sites_by_name_[behaviour.name]++ < most_sites_of_a_kind) {
    sites_.emplace(place, described());
  }
}

bool KindTally::has(std::string_view name) const {
  return std::ranges::any_of(
             kinds_, [&](const DifferenceKind& kind) { return kind.behaviour.name == name; }) ||
         std::ranges::find(options_->known, name, &Behaviour::name) != options_->known.end();
}

void KindTally::finish(DiffResult& result) {
  std::ranges::stable_sort(kinds_, {},
                           [](const DifferenceKind& kind) { return order_of(kind.first); });
  // A latch that differs is a finding even where it is a consequence, unless of what is known.
  const bool has_new = !std::ranges::all_of(kinds_, &DifferenceKind::known);
  const bool keeps_consequences = has_new || (options_->only_latches && options_->known.empty());
  for (auto& [place, site] : sites_) {
    if (!site.consequence || keeps_consequences) result.sites.push_back(std::move(site));
  }
  std::ranges::stable_sort(result.sites, {}, order_of);
  result.kinds = std::move(kinds_);
  for (const auto& [what, count] : adopted_) {
    if (count != 0) result.adopted.push_back({std::string(name_of(what)), count});
  }
}

}  // namespace latchtrace::exact
