#pragma once

#include <chrono>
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
  std::optional<std::chrono::seconds> timeout;  // after which it is ended like a cancelled one
};

struct ProcessResult {
  int status = 0;   // 128 + the signal, if one ended it
  std::string out;  // the last megabyte of each
  std::string err;
  bool timed_out = false;

  // Whether a fault of its own ended it, or the last command of its shell.
  [[nodiscard]] bool crashed() const;

  // "it exited with status 2", and the last lines that it printed.
  [[nodiscard]] std::string failure() const;
};

// Runs it with no standard input. Cancelling ends it and all that it started, and then throws.
ProcessResult run_process(const Process& process);

// As the user typed it, but no longer than the clock can hold.
std::chrono::seconds timeout_of(std::uint64_t seconds);

// A command as the user typed it.
Process shell_command(const std::string& command, const std::filesystem::path& folder,
                      CancelToken cancel);

// A run that crashed or timed out, and left no trace.
class RunBroke : public Error {
 public:
  using Error::Error;
};

// A command that left no log, or none that can be read.
class NoLog : public Error {
 public:
  NoLog(const std::string& cause, int exit_status) : Error(cause), status(exit_status) {}

  int status;
};

// Runs a command that writes a log or a trace to $LATCHTRACE_OUT, and leaves that as the trace
// `output`. Emulators often exit with a failure when their time is up, so only a missing log is
// one, and a RunBroke if it crashed. So is a timeout.
ProcessResult record_by_command(Process command, const std::string& machine,
                                const std::filesystem::path& output,
                                const std::string& layout = {});

}  // namespace latchtrace
