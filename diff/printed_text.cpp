#include "diff/printed_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"

namespace latchtrace {

std::vector<std::string> printed_lines(const Stop& stop) {
  std::vector<std::string> text;
  std::istringstream lines(stop.console);
  for (std::string line; std::getline(lines, line);) {
    if (!trimmed(line).empty()) text.push_back(printable(trimmed(line)));
  }
  return text;
}

void note_printed_text(Both<const Trace*> traces, DiffResult& result) {
  const Stop& stop = traces.a->summary().stop;
  const Both<std::vector<std::string>> lines{printed_lines(stop),
                                             printed_lines(traces.b->summary().stop)};
  if (lines.a == lines.b) {
    if (!lines.a.empty() && (stop.reason == StopReason::Exit || stop.reason == StopReason::Crash))
      result.notes.push_back(fmt::format("both last printed: {}", lines.a.back()));
    return;
  }
  const std::size_t same = std::ranges::mismatch(lines.a, lines.b).in1 - lines.a.begin();
  for (const Side side : both_sides) {
    if (same < lines[side].size())
      result.notes.push_back(
          fmt::format("only {} printed: {}", result.name(side), lines[side][same]));
  }
}

}  // namespace latchtrace
