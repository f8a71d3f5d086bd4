#pragma once

// docs/exploring.md describes each format.

#include <string>
#include <vector>

#include "replayer/listing/event_walk.hpp"
#include "replayer/text_output.hpp"

namespace latchtrace {

struct ExportFormat {
  std::string_view name;
  std::string_view extension;
  // Each chooses its own events: the walk's Selection is ignored.
  void (*write)(Walk walk, TextOutput& out);
};

std::span<const ExportFormat> export_formats();

void write_text(Walk walk, TextOutput& out);
void write_json_lines(Walk walk, TextOutput& out);
void write_vcd(Walk walk, TextOutput& out);
void write_perfetto(Walk walk, TextOutput& out);

// One object, {"events": [...]}, of the records of JSON Lines that the walk selects.
void write_json_listing(const Walk& walk, TextOutput& out);

}  // namespace latchtrace
