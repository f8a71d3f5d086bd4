#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"

namespace latchtrace {

struct Process {
  std::vector<std::string> arguments;  // the first is looked up on PATH
  std::filesystem::path folder = ".";
  std::map<std::string, std::optional<std::string>> environment;  // what to set or unset in ours
  CancelToken cancel;
};

struct ProcessResult {
  int status = 0;   // 128 + the signal, if one ended it
  std::string out;  // the last megabyte of each
  std::string err;

  // "it exited with status 2", and the last lines that it printed.
  [[nodiscard]] std::string failure() const;
};

// Runs it with no standard input. Cancelling ends it and all that it started, and then throws.
ProcessResult run_process(const Process& process);

// A command as the user typed it.
Process shell_command(const std::string& command, const std::filesystem::path& folder,
                      CancelToken cancel);

// Runs a command that writes a log or a trace to $LATCHTRACE_OUT, and leaves that as the trace
// `output`. Emulators often exit with a failure when their time is up, so only a missing log is
// one.
void record_by_command(Process command, const std::string& machine,
                       const std::filesystem::path& output);

}  // namespace latchtrace
