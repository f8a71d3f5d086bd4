#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/status.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::cli {

struct ConformCommand {
  std::vector<std::string> names;
  std::string machine;
  std::string record;
  RecordOptions reading;
  std::string known;
  std::string accept;
  std::string junit;
  std::string keep;
  std::optional<std::uint64_t> jobs;
  std::optional<std::uint64_t> timeout;
  bool list = false;
  bool json = false;
};
Status run_conform(const ConformCommand& command);

}  // namespace latchtrace::cli
