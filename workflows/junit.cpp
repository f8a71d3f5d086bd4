#include "workflows/junit.hpp"

#include <fmt/format.h>

#include <sstream>

#include "base/text.hpp"

namespace latchtrace {

namespace {

// XML cannot hold control characters at all, so those are spelled out first.
std::string xml_text(const std::string& text) {
  std::string escaped;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!escaped.empty()) escaped += "&#10;";
    for (const char c : printable(line)) {
      const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
      escaped += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
    }
  }
  return escaped;
}

std::string junit_case(const JunitCase& tested, const std::string& suite) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                                        suite, xml_text(tested.name), tested.seconds);
  const std::string details = xml_text(tested.details);
  if (!tested.problem) {
    if (details.empty()) return start + "/>\n";
    return fmt::format("{}>\n      <system-out>{}</system-out>\n    </testcase>\n", start, details);
  }
  const JunitCase::Problem& problem = *tested.problem;
  return fmt::format("{0}>\n      <{1} type=\"{2}\" message=\"{3}\">{4}</{1}>\n    </testcase>\n",
                     start, problem.is_error ? "error" : "failure", xml_text(problem.type),
                     xml_text(problem.message.substr(0, problem.message.find('\n'))), details);
}

}  // namespace

std::string junit_xml(const std::string& suite, std::span<const JunitCase> cases) {
  const std::string name = xml_text(suite);
  std::string elements;
  double seconds = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  for (const JunitCase& tested : cases) {
    elements += junit_case(tested, name);
    seconds += tested.seconds;
    if (tested.problem) ++(tested.problem->is_error ? errors : failures);
  }
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
      name, cases.size(), failures, errors, seconds, elements);
}

}  // namespace latchtrace
