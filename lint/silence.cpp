#include "lint/silence.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {

namespace {

bool is_at(const Point& point, const std::string& place, const Header& header) {
  const std::string typed = printable(place);
  const std::string_view file_and_line =
      std::string_view(typed).substr(typed.find_last_of("/\\") + 1);
  if (typed == point.place() || equal_ignoring_case(file_and_line, point.source)) return true;
  if (const std::optional<Address> symbol = header.symbols.find(place)) {
    // In a runtime or a ROM, a point has the symbol of the program's own call.
    return header.symbols.extent_of(*symbol).contains(point.pc) ||
           point.symbol.starts_with(typed + "+");
  }
  try {
    return parse_range(place, header).contains(point.pc);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Silence parse_silence(std::string_view text) {
  text = trimmed(text);
  const std::string_view name = text.substr(0, text.find_first_of(" \t"));
  std::string_view place = trimmed(text.substr(name.size()));
  std::string names;
  for (const RuleText& rule : lint_rules()) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", rule.name);
    if (!equal_ignoring_case(rule.name, name)) continue;
    if (!place.empty() && !remove_prefix(place, "at ") && !remove_prefix(place, "at\t"))
      fail("'{}' is neither RULE nor RULE at PLACE", printable(text));
    return {rule.rule, std::string(trimmed(place))};
  }
  fail("'{}' is not a lint rule; the rules are {}", printable(name), names);
}

std::size_t remove_silenced(std::vector<LintFinding>& findings, std::span<const Silence> silences,
                            const Header& header) {
  return std::erase_if(findings, [&](const LintFinding& finding) {
    return std::ranges::any_of(silences, [&](const Silence& silence) {
      return silence.rule == finding.rule &&
             (silence.place.empty() || is_at(finding.at, silence.place, header) ||
              (finding.related && is_at(*finding.related, silence.place, header)));
    });
  });
}

}  // namespace latchtrace
