#pragma once

#include <string>
#include <vector>

#include "cli/status.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::cli {

struct LintCommand {
  std::string run;
  RecordOptions recording;
  std::string suite;
  std::string case_name;
  std::vector<std::string> off;
  std::string sarif;
  bool json = false;
};
Status run_lint(const LintCommand& command);

}  // namespace latchtrace::cli
