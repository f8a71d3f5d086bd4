#pragma once

// The hardware that a user may leave open, which is an Amiga's memory. A trace keeps it in its
// settings.

#include "base/error.hpp"
#include "models/launch.hpp"

namespace latchtrace {

// For a new recording.
void settle_hardware(LaunchRequest& request);
// For one that is to repeat a trace's, which may come from a release with other defaults. What
// `settings` has already stays.
void keep_hardware_of(const Header& header, Settings& settings);

// Whether a run failed for want of memory, and the user has not fixed its sizes.
bool other_memory_may_help(const Error& error, const Settings& settings);
// Gives another run the memory that a trace turned out to need. False if that changes nothing.
bool take_fitted_memory(const Header& header, Settings& settings);
// Whether the trace was given memory in which a mistake of its program does not show.
bool memory_hides_a_fault(const Header& header);

}  // namespace latchtrace
