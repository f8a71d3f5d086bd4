#pragma once

// Decides whether the outputs of two runs agree. It pairs no instructions, so no guess of the
// matcher can make it pass them.

#include <string>
#include <vector>

#include "base/progress.hpp"
#include "diff/outputs/judgement.hpp"

namespace latchtrace {

struct OutputOptions {
  Both<std::vector<std::string>> roms;
  Both<std::uint64_t> from{};  // corresponding frames
  bool waives = true;          // not in exact mode
  bool only_collisions = false;
  Both<std::vector<Cells>> intended;            // what shows or sounds because of these is left out
  Both<std::shared_ptr<const Survey>> surveys;  // those that have been made already
  Progress progress;
};

// A detail names run A as {0} and run B as {1}.
Judgement judge_outputs(const Trace& a, const Trace& b, const OutputOptions& options);

}  // namespace latchtrace
