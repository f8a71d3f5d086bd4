#pragma once

#include <string>

#include "cli/status.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::cli {

struct LintCommand {
  std::string run;
  RecordOptions recording;
  bool json = false;
};
Status run_lint(const LintCommand& command);

}  // namespace latchtrace::cli
