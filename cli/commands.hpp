#pragma once

#include <optional>

#include "cli/status.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::cli {

// Parses the command line and runs the command that it names.
Status run_command_line(int argc, const char* const* argv);

}  // namespace latchtrace::cli
