#pragma once

#include <filesystem>
#include <string>

#include "base/progress.hpp"
#include "recorder/record_options.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Runs `program` and writes its trace to `output`, whole or not at all. An interrupt keeps what was
// recorded beside `output`, as STEM.partial.ltr, and throws Interrupted.
Stop record_to_file(const std::filesystem::path& program, const RecordOptions& options,
                    const std::filesystem::path& output, const Progress& progress = {});

// The same into a file that has no name and goes with the Trace, which is named after `program`.
Trace record_on_the_spot(const std::filesystem::path& program, const RecordOptions& options,
                         const Progress& progress = {});

// Whatever trace `write` writes to the path that it is given, kept in the same way.
Trace scratch_trace(const std::string& name,
                    const std::function<void(const std::filesystem::path&)>& write,
                    CancelToken cancel = {});

inline bool ends_with_a_whole_frame(const Stop& stop) {
  return stop.reason == StopReason::Frames || stop.reason == StopReason::Interrupted;
}

// Whether `--until` was given and never came.
inline bool missed_until(const RecordOptions& options, const Stop& stop) {
  return !options.until.empty() && stop.reason != StopReason::Until;
}

}  // namespace latchtrace
