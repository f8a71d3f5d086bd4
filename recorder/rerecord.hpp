#pragma once

// Running again the program that a trace holds. `roms` are files: the firmware that the user chose
// for the recording.

#include <optional>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "models/launch.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

struct Rerun {
  std::vector<std::string> roms;
  std::vector<Loan> loans;                       // the trace's own are not kept
  std::optional<std::vector<InputEvent>> input;  // by default the trace's script, or its input
  std::optional<std::uint64_t> frames;           // by default as many as it was allowed

  bool with_usual_memory = false;  // in place of what a first run was started over with

  bool operator==(const Rerun&) const = default;
};

// From the program, settings, symbols and `until` in its header, into a scratch trace of the same
// name.
Trace record_again(const Trace& trace, const Rerun& rerun, const Progress& progress = {});

// False for a log, if firmware is missing, or if another version of the model recorded it.
bool can_run_again(const Trace& trace, const std::vector<std::string>& roms);

// For a trace that has no outputs, or keyframes of another model: the same run with both, if
// today's model has its events and any outputs that it holds.
std::optional<Trace> by_todays_model(const Trace& trace, const std::vector<std::string>& roms,
                                     const Progress& progress = {});

// For a run that ended by itself, in a trace that does not say what it was allowed: enough frames
// for a slower build to end too.
std::uint64_t frames_to_repeat(const Summary& summary);

LaunchRequest request_again(const Trace& trace, const std::vector<std::string>& roms);

enum class Start : bool { AtEntry, AtKeyframe };

// What is to be otherwise than in the recording.
struct LaunchChanges {
  const Machine* machine = nullptr;
  Settings settings;
};

// Throws for a log, and unless the firmware is that of the recording.
Launch launch_again(const Trace& trace, const std::vector<std::string>& roms, Start start,
                    LaunchChanges changes = {});

}  // namespace latchtrace
