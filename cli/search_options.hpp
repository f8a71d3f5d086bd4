#pragma once

#include "cli/console.hpp"
#include "cli/workflow_commands.hpp"
#include "workflows/hunt/hunt.hpp"

namespace latchtrace::cli {

// They show their progress on `bar`, which must outlive them.
hunt::HuntOptions hunt_options(const SearchOptions& typed, std::uint64_t usual_seconds,
                               ProgressBar& bar);

}  // namespace latchtrace::cli
