#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "analysis/runtime.hpp"
#include "diff/report.hpp"
#include "lint/lint.hpp"

namespace latchtrace {

namespace {

std::string lint_place_line(std::string_view role, const Point& point) {
  const Beam beam = point.beam.value_or(Beam{});
  const std::string calls = calls_text(point);
  return fmt::format("  {:10}  {}  {}  ({}{}frame {}, line {}){}{}\n", role, point.place(),
                     point.text, point.source, point.source.empty() ? "" : ", ", point.frame,
                     beam.line, calls.empty() ? "" : ", ", calls);
}

}  // namespace

nlohmann::ordered_json lint_json(const std::vector<LintFinding>& findings) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const LintFinding& finding : findings) {
    nlohmann::ordered_json& entry = list.emplace_back();
    entry["rule"] = name_of(finding.rule);
    if (!finding.chip_register.empty()) entry["register"] = finding.chip_register;
    entry["at"] = json_of(finding.at);
    entry["message"] = finding.message;
    entry["advice"] = finding.advice;
    entry["count"] = finding.count;
    if (!finding.related) continue;
    entry["related"] = json_of(*finding.related);
    entry["relation"] = finding.relation;
  }
  nlohmann::ordered_json report;
  report["findings"] = std::move(list);
  return report;
}

std::string lint_report(const std::vector<LintFinding>& findings, bool colour) {
  const auto bold = [&](std::string_view text) {
    return colour ? fmt::format("\x1b[1m{}\x1b[0m", text) : std::string(text);
  };
  if (findings.empty()) return "no mistakes in this run\n";
  std::string text;
  for (const LintFinding& finding : findings) {
    text += fmt::format("{}{}: {}{}\n", text.empty() ? "" : "\n", bold(name_of(finding.rule)),
                        finding.message,
                        finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "");
    text += lint_place_line("at", finding.at);
    if (finding.related) text += lint_place_line(finding.relation, *finding.related);
    text += fmt::format("  {:10}  {}\n", "to fix it", bold(finding.advice));
  }
  return text;
}

}  // namespace latchtrace
