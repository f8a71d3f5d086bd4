#include "diff/match/aligned.hpp"

#include "diff/match/pointers.hpp"
#include "diff/match/walker.hpp"

namespace latchtrace {

namespace match {

namespace {

// Branches, jumps and returns are not paired by the walk. Those that follow a pair correspond too.
AddressMap code_map_from(const Alignment& alignment, Side side) {
  const SiteTable& own = alignment.runs[side].code;
  const SiteTable& theirs = alignment.runs[other(side)].code;
  std::vector<AddressMap::Entry> entries;
  for (const Site& site : own.sites()) {
    const Site* from = &site;
    const Site* to = site.executed() ? site.partner : nullptr;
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
      if (!site.executed() || site.role != Site::Role::Work || site.in_rom) continue;
      shared += site.partner != nullptr ? 1 : 0;
      unshared += site.partner == nullptr && (site.runs_alone || walk.parted_for_good) ? 1 : 0;
    }
    return unshared > 2 * shared;
  };
  return std::ranges::all_of(both_sides, mostly_unshared);
}

}  // namespace

}  // namespace match

match::Differences align_runs(const Trace& a, const Trace& b, const AlignmentOptions& options) {
  using namespace match;
  Alignment alignment(a, b, options);
  Stores stores(alignment);
  for (const Side side : both_sides) {
    alignment.runs[side].frames.observe([&, side](const Frame& frame) {
      stores.note_frame(side, frame);
      if (options.observer) options.observer(side, frame);
    });
  }
  Values values(alignment, stores);
  WalkSummary walk = Walker(alignment, values).walk();
  stores.finish(walk.end);
  clear_stored_pointers(alignment);

  Differences& found = alignment.found;
  found.candidates = alignment.candidates.all();
  for (auto& [reason, delay] : found.delays)
    delay.close_frame(alignment.runs.a.machine.frame_clocks());
  found.compared = walk.instructions;
  if (walk.parted_for_good) found.parted = walk.end.a.frame();
  if (options.same_program) return std::move(found);
  found.unrelated = have_little_in_common(alignment, walk);
  found.maps = {.code_to_b = code_map_from(alignment, Side::A),
                .code_to_a = code_map_from(alignment, Side::B),
                .data_to_b = alignment.data.map_from(Side::A),
                .data_to_a = alignment.data.map_from(Side::B),
                .anchors = std::move(walk.anchors)};
  return std::move(found);
}

}  // namespace latchtrace
