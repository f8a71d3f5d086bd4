#pragma once

// Each command's options, as typed, and the function that carries it out.

#include <optional>
#include <string>
#include <vector>

#include "cli/status.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::cli {

// Parses the command line and runs the command that it names.
Status run_command_line(int argc, const char* const* argv);

struct RecordCommand {
  std::string program;
  std::string output;
  RecordOptions recording;
  bool json = false;
};
Status run_record(const RecordCommand& command);

struct InfoCommand {
  std::string trace;
  bool json = false;
};
Status run_info(const InfoCommand& command);

struct TraceStretch {
  std::string trace;
  std::string from;
  std::string to;
};

struct ShowCommand : TraceStretch {
  std::vector<std::string> registers;
  std::vector<std::string> addresses;
  std::vector<std::string> roms;
  bool latches = false;
  bool blits = false;
  bool dma = false;
  bool all = false;
  bool json = false;
};
Status run_show(const ShowCommand& command);

struct ExportCommand : TraceStretch {
  std::string format;
  std::string output;
};
Status run_export(const ExportCommand& command);

struct ReplayCommand {
  std::string trace;
  std::string to;
  std::vector<std::string> peeks;
  std::string screenshot;
  std::optional<std::uint64_t> every;
  std::vector<std::string> roms;
  bool chips = false;
  bool json = false;
};
Status run_replay(const ReplayCommand& command);

// What `diff` and `view` have in common.
struct TwoRuns {
  std::string a;
  std::string b;
  RecordOptions recording;
  RecordOptions recording_a;
  RecordOptions recording_b;
  std::string mode;
  std::string only;
  std::vector<std::string> ignore;
  std::string from;
  std::string known;
};

struct DiffCommand : TwoRuns {
  std::string accept;
  std::string html;
  bool all_sites = false;
  bool json = false;
};
Status run_diff(const DiffCommand& command);

struct ViewCommand : TwoRuns {
  std::string at;
};
Status run_view(const ViewCommand& command);

struct DemoCommand {
  std::string folder;
  bool json = false;
};
Status run_demo(const DemoCommand& command);

struct LastWriteCommand {
  std::string trace;
  std::string range;
  std::string before;
  std::vector<std::string> roms;
  bool json = false;
};
Status run_last_write(const LastWriteCommand& command);

struct RoutineCommand : TraceStretch {
  std::string routine;
  bool json = false;
};
Status run_profile(const RoutineCommand& command);
Status run_branches(const RoutineCommand& command);

struct MapCommand {
  std::string trace;
  std::string at;
  std::string output;
  std::vector<std::string> roms;
};
Status run_map(const MapCommand& command);

}  // namespace latchtrace::cli
