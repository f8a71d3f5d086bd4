#pragma once

// What two scenes differ in, of all that decides one collision or one blit.

#include "diff/explain/run_pair.hpp"
#include "diff/explain/scene.hpp"

namespace latchtrace {

struct SceneDifference {
  Cause cause;
  std::vector<Cause> chain;  // how it came about
};

// `hit` happened in the run `side`, and not in the other.
std::optional<SceneDifference> difference_behind_hit(RunPair& runs, const Both<Scene>& scenes,
                                                     Side side, const LatchSet& hit);

// The scenes are those at the start of each blit.
std::optional<SceneDifference> difference_behind_blit(RunPair& runs, const Both<Scene>& scenes,
                                                      const Both<Blit>& blits);

}  // namespace latchtrace
