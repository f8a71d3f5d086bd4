#pragma once

#include <string>
#include <vector>

#include "lint/lint.hpp"

namespace latchtrace {

// A recording whose display lay outside chip RAM started over with chip RAM alone, which hides
// the mistake. For such a trace, this runs the program with the usual memory and adds the pointers
// that stray there. `roms` are the firmware that the user chose for the recording.
void add_stray_display(std::vector<LintFinding>& findings, const Trace& trace,
                       const std::vector<std::string>& roms, const Progress& progress);

}  // namespace latchtrace
