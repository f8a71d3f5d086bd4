#pragma once

#include <optional>
#include <span>
#include <string>

namespace latchtrace {

struct JunitCase {
  struct Problem {
    bool is_error = false;  // it could not be judged
    std::string type;
    std::string message;  // of which the first line is kept
  };

  std::string name;
  double seconds = 0;
  std::string details;
  std::optional<Problem> problem;
};

std::string junit_xml(const std::string& suite, std::span<const JunitCase> cases);

}  // namespace latchtrace
