#pragma once

#include "diff/explain/leads/lead_finder.hpp"

namespace latchtrace {

// For a byte of memory whose most recent write before `until`, in either run, is a blit of `side`.
void follow_blit(LeadFinder& finder, const ChipInput& input, Side side, const Write& write,
                 Both<Cycle> until, const Path& path);

// The first write to the Blitter's registers while it was at work on a blit.
std::optional<Write> write_that_spoils(WriteLog& writes, const TimedBlit& blit);
std::string spoiling_text(const Machine& machine, const Write& write);

}  // namespace latchtrace
