#pragma once

#include <algorithm>
#include <iterator>
#include <vector>
#include "schemas/trace.hpp"

namespace latchtrace {

// Those of each frame, by its number. None if the trace holds none.
inline std::vector<FrameOutputs> all_outputs(const Trace& trace) {
  std::vector<FrameOutputs> all;
  for (std::size_t chunk = 0; trace.has_outputs() && chunk < trace.chunks().size(); ++chunk)
    std::ranges::move(trace.outputs(chunk), std::back_inserter(all));
  return all;
}

}  // namespace latchtrace
