#pragma once

// What to tell a programmer of a place where a difference came in, and how to put it right.

#include "analysis/frame_cache.hpp"
#include "diff/match/differences.hpp"
#include "diff/programs/never_ran.hpp"

namespace latchtrace {

struct RunsInQuestion {
  Both<const Trace*> traces;
  Both<std::vector<std::string>> roms;
  Both<Moment> unpacked;
  const Correspondence& maps;
  mutable Both<FrameCache> frames;
};

Cause cause_of(const RunsInQuestion& runs, const match::Suspect& suspect);

// Where each edited routine first ran, up to these frames, the latest first.
std::vector<std::pair<Side, Point>> edits_run_before(Both<const Trace*> traces,
                                                     const ProgramChanges& changes,
                                                     Both<std::uint64_t> frames);

// Patches that make the runs alike there. Empty if there is no simple one.
Both<std::vector<Loan>> remedy_for(const RunsInQuestion& runs, const match::Suspect& suspect);
// The same for bytes that were loaded.
Both<std::vector<Loan>> remedy_for(const RunsInQuestion& runs, Both<Address> first,
                                   std::uint32_t size);

}  // namespace latchtrace
