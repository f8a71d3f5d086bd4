#pragma once

// A run can come from a trace, from a program or from another emulator's log.

#include <filesystem>
#include <utility>

#include "recorder/record.hpp"

namespace latchtrace {

enum class SourceKind : std::uint8_t { Trace, Program, Log };

// By content. `-` and pipes are logs.
SourceKind kind_of_source(const std::filesystem::path& path);

struct Source {
  std::filesystem::path path;
  RecordOptions options;
};

// What `--layout` says of a log.
std::string layout_of(const RecordOptions& options);

// One that an emulator never closed. kind_of_source() calls it a log.
bool is_partial_trace_file(const std::filesystem::path& path);
// Whole or partial.
Trace open_trace(const std::filesystem::path& path);

// Opens a trace, records a program on the spot, or imports a log. `other_side` is the likely
// machine of a log that names none.
Trace open_run(const Source& source, const Progress& progress = {},
               const Machine* other_side = nullptr);

// Both at once. A program that is paired with a trace or a log is recorded to match it, as far as
// its own options leave that open.
std::pair<Trace, Trace> open_runs(const Source& a, const Source& b, const Progress& progress = {});

}  // namespace latchtrace
