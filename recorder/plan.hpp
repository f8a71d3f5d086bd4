#pragma once

// From options to what a run is given.

#include "recorder/record_options.hpp"
#include "recorder/recording.hpp"

namespace latchtrace {

// Nothing if the input is a script, or there is none.
std::optional<Trace> trace_of_input(const RecordOptions& options);

// Reads the script, or takes the input of that trace. That may add the trace's disks to `request`.
RecordingPlan plan_for(LaunchRequest& request, const RecordOptions& options,
                       const std::optional<Trace>& input);

// Enough of a header to resolve addresses in. It launches the program.
Header names_of(const LaunchRequest& request);

// Whether an event of `run` means the same in another build: a symbol that it has, or a write. A
// bare address of code may have moved.
bool carries_over(const std::string& event, const Header& run, const Header& build);

}  // namespace latchtrace
