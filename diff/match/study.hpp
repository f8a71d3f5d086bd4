#pragma once

#include "diff/match/aligned.hpp"
#include "diff/match/data_map.hpp"
#include "diff/match/ledger.hpp"
#include "diff/match/run.hpp"

namespace latchtrace::align {

// The two runs, and all that the parts of the walk know about them in common.
struct Study {
  Study(const Trace& a, const Trace& b, const AlignmentOptions& settings)
      : options(settings),
        runs{{a, settings.first_chunk, settings.scope.ignored.a},
             {b, settings.first_chunk, settings.scope.ignored.b}},
        links(a.machine().cpu.id),
        ledger({&runs.a.code, &runs.b.code}, settings.scope.from.a) {}

  const AlignmentOptions& options;
  Both<Run> runs;
  Links links;
  DataMap data;
  Origins origins;
  Ledger ledger;

  // See PagedTable::shelve_old_pages().
  void shelve_old_pages() {
    for (const Side side : both_sides) runs[side].memory.shelve_old_pages();
    data.shelve_old_pages();
  }

  // The suspect kept in `slot`, made on first use.
  Origin suspect(Origin& slot, Origin parent = Origin::None) {
    if (slot == Origin::None) slot = origins.add(parent);
    return slot;
  }
};

}  // namespace latchtrace::align
