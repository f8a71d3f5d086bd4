#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace latchtrace {

struct Process {
  std::vector<std::string> arguments;  // the first is looked up on PATH
  std::filesystem::path folder = ".";
  std::map<std::string, std::string> environment;  // added to ours
};

struct ProcessResult {
  int status = 0;      // 128 + the signal, if one ended it
  std::string output;  // the end of its standard output and standard error
};

// Runs it with no standard input. Once `cancelled` answers true, it and all that it started end.
ProcessResult run_process(const Process& process, const std::function<bool()>& cancelled = {});

}  // namespace latchtrace
