#pragma once

#include "diff/explain/run_pair.hpp"
#include "diff/explain/scene.hpp"

namespace latchtrace {

// The collision that one of two latch reads shows and the other does not.
struct DecisiveHit {
  Side side = Side::A;
  LatchSet set{};
  Both<BeamTime> time;  // for the other run, the same place in the corresponding frame
};

// Both take a diverging latch read with a point in each run.
std::optional<DecisiveHit> decisive_hit(const Trace& a, const Trace& b, const Finding& read);
std::vector<Cause> causes_of_latch_read(RunPair& runs, const Finding& read);

}  // namespace latchtrace
