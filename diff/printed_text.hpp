#pragma once

// What programs printed to a console or the serial port.

#include <string>
#include <vector>

#include "diff/diff.hpp"

namespace latchtrace {

// Without blank lines, and safe to show.
std::vector<std::string> printed_lines(const Stop& stop);

// Notes the first lines that differ. If none do, and a program ended or crashed, notes its last
// line: two builds that both say "cannot open data file" have shown little of themselves.
void note_printed_text(Both<const Trace*> traces, DiffResult& result);

}  // namespace latchtrace
