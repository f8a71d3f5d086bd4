#include "importer/layout.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "importer/bus/signals.hpp"
#include "importer/fields.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

template <class Choice>
Choice choice_among(std::initializer_list<std::string_view> names, std::string_view key,
                    std::string_view value) {
  const auto found = std::ranges::find(names, value);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  std::string list;
  for (const std::string_view name : names) list.append(list.empty() ? "" : ", ").append(name);
  fail("--layout: {} is one of {}, not '{}'", key, list, printable(value));
}

}  // namespace

Layout Layout::parse(std::string_view text) {
  Layout layout;
  for (Scanner list(text); !list.at_end(); list.take(',')) {
    Scanner item(list.take_while([](char c) { return c != ','; }));
    const std::string key = lower_case(trimmed(item.take_while([](char c) { return c != '='; })));
    const std::string_view value = item.take('=') ? trimmed(item.rest()) : "";
    const bool is_role = field_named(key, Cpu::Mos6510) != FieldId::None ||
                         field_named(key, Cpu::M68000) != FieldId::None || is_signal_role(key);
    if (key == "state") {
      layout.state = choice_among<StateTime>({"before", "after"}, key, value);
    } else if (key == "addresses") {
      layout.addresses = choice_among<AddressOf>({"own", "next"}, key, value);
    } else if (key == "clock") {
      layout.clock =
          choice_among<ClockKind>({"start", "end", "length", "previous", "none"}, key, value);
    } else if (is_role && !value.empty()) {
      layout.sources[key] = value;
    } else {
      fail(
          "--layout takes state=, clock=, addresses= or a role and its column, such as pc=2; not "
          "'{}'",
          printable(key));
    }
  }
  return layout;
}

std::string_view Layout::renamed(std::string_view name) const {
  for (const auto& [role, source] : sources) {
    if (equal_ignoring_case(name, source)) return role;
  }
  return name;
}

}  // namespace latchtrace::logs
