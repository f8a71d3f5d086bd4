#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "diff/report.hpp"
#include "lint/lint.hpp"

namespace latchtrace {

namespace {

std::string lint_place_line(std::string_view role, const Point& point) {
  const Beam beam = point.beam.value_or(Beam{});
  return fmt::format("  {:10}  {}  {}  ({}{}frame {}, line {})\n", role, point.place(), point.text,
                     point.source, point.source.empty() ? "" : ", ", point.frame, beam.line);
}

}  // namespace

std::string_view name_of(LintRule rule) {
  constexpr std::array names = {"never-acknowledged", "read-twice",        "hits-thrown-away",
                                "stale-latch",        "interrupt-blocked", "blitter-busy",
                                "odd-sprite-left-out"};
  return names.at(static_cast<std::size_t>(rule));
}

nlohmann::ordered_json lint_json(const std::vector<LintFinding>& findings) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const LintFinding& finding : findings) {
    nlohmann::ordered_json& entry = list.emplace_back();
    entry["rule"] = name_of(finding.rule);
    entry["register"] = finding.latch->name;
    entry["at"] = json_of(finding.at);
    entry["message"] = finding.message;
    entry["advice"] = finding.advice;
    entry["count"] = finding.count;
    if (finding.related) entry["related"] = json_of(*finding.related);
  }
  nlohmann::ordered_json report;
  report["findings"] = std::move(list);
  return report;
}

std::string lint_report(const std::vector<LintFinding>& findings, bool colour) {
  const auto bold = [&](std::string_view text) {
    return colour ? fmt::format("\x1b[1m{}\x1b[0m", text) : std::string(text);
  };
  if (findings.empty()) return "no latch mistakes in this run\n";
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
