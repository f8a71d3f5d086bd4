#pragma once

#include "diff/match/aligned.hpp"
#include "diff/match/candidates.hpp"
#include "diff/match/data_map.hpp"
#include "diff/match/run_state.hpp"

namespace latchtrace::match {

// The two runs, and all that the parts of the walk know about them in common.
struct Alignment {
  Alignment(const Trace& a, const Trace& b, const AlignmentOptions& settings)
      : options(settings),
        runs{{a, settings.first_chunk, settings.scope.ignored.a},
             {b, settings.first_chunk, settings.scope.ignored.b}},
        links(a.machine().cpu.id),
        candidates({&runs.a.code, &runs.b.code}, settings.scope.from.a) {}

  const AlignmentOptions& options;
  Both<RunState> runs;
  Links links;
  DataMap data;
  Taints taints;
  Candidates candidates;

  // See PagedTable::shelve_old_pages().
  void shelve_old_pages() {
    for (const Side side : both_sides) runs[side].memory.shelve_old_pages();
    data.shelve_old_pages();
  }

  // The suspect kept in `slot`, made on first use.
  Taint suspect(Taint& slot, Taint parent = Taint::None) {
    if (slot == Taint::None) slot = taints.add(parent);
    return slot;
  }
};

}  // namespace latchtrace::match
