#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "workflows/golden/runner.hpp"

namespace latchtrace::golden {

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

std::string junit_case(const CaseResult& result, const std::string& suite) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                                        suite, xml_text(result.tested->name), result.seconds);
  const std::string details = xml_text(details_of(result, false));
  if (result.failures.empty()) {
    if (details.empty()) return start + "/>\n";
    return fmt::format("{}>\n      <system-out>{}</system-out>\n    </testcase>\n", start, details);
  }
  const Failure& first = result.failures.front();
  return fmt::format("{0}>\n      <{1} type=\"{2}\" message=\"{3}\">{4}</{1}>\n    </testcase>\n",
                     start, result.outcome == Outcome::Error ? "error" : "failure",
                     xml_text(first.what),
                     xml_text(first.message.substr(0, first.message.find('\n'))), details);
}

}  // namespace

std::string junit_report(const Suite& suite, std::span<const CaseResult> results) {
  const std::string name = xml_text(suite.file);
  std::string cases;
  double seconds = 0;
  for (const CaseResult& result : results) {
    cases += junit_case(result, name);
    seconds += result.seconds;
  }
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
      name, results.size(), std::ranges::count(results, Outcome::Failed, &CaseResult::outcome),
      std::ranges::count(results, Outcome::Error, &CaseResult::outcome), seconds, cases);
}

}  // namespace latchtrace::golden
