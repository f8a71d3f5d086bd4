#include "workflows/known_file.hpp"

#include <algorithm>
#include <sstream>

#include "base/files.hpp"
#include "workflows/golden/toml_table.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t largest_known_file = 1U << 20U;

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::none);
  return out.str();
}

std::string entry_text(const Behaviour& behaviour, const std::string& example) {
  std::string text = fmt::format("\n[[known]]\nname = {}\n", toml_string(behaviour.name));
  if (behaviour.by != 0 && behaviour.by != Behaviour::any_amount) {
    text += fmt::format("by = {}{}\n", behaviour.by,
                        behaviour.unit.empty() ? "" : "  # " + behaviour.unit + "s");
  }
  if (behaviour.set != 0 || behaviour.clear != 0) {
    for (const auto& [key, bits] : {std::pair("set", behaviour.set), {"clear", behaviour.clear}}) {
      if (bits != Behaviour::any_bits) text += fmt::format("{} = {:#04x}\n", key, bits);
    }
  }
  return example.empty() ? text : text + "# " + example + "\n";
}

}  // namespace

std::vector<Behaviour> read_known(const std::filesystem::path& file) {
  if (file.empty()) return {};
  const toml::table document =
      golden::parse_toml(as_text(read_file(file, largest_known_file)), file);
  golden::TomlTable top({&document}, file);
  std::vector<Behaviour> known;
  for (golden::TomlTable& table : top.tables("known")) {
    const auto bits = [&](std::string_view key) {
      return static_cast<std::uint32_t>(
          table.number(key, Behaviour::any_bits).value_or(Behaviour::any_bits));
    };
    known.push_back(
        {.name = table.required_text("name"),
         .by = table.number("by", Behaviour::any_amount).value_or(Behaviour::any_amount),
         .set = bits("set"),
         .clear = bits("clear")});
    table.finish();
  }
  top.finish();
  return known;
}

std::string known_text(std::vector<Behaviour> known, std::span<const DifferenceKind> kinds) {
  for (const DifferenceKind& kind : kinds) {
    const auto same = std::ranges::find(known, kind.behaviour.name, &Behaviour::name);
    same == known.end() ? known.push_back(kind.behaviour) : same->widen_to(kind.behaviour);
  }
  std::string text =
      "# Differences that `latchtrace diff --known` passes over. Remove an entry to hear of it "
      "again.\n"
      "# `by` is the most by which it may differ, and `set` and `clear` are the bits in which it "
      "may.\n"
      "# Without one of those keys, there is no such limit.\n";
  for (const Behaviour& behaviour : known) {
    const auto seen = std::ranges::find_if(
        kinds, [&](const DifferenceKind& kind) { return kind.behaviour.name == behaviour.name; });
    const bool has_example = seen != kinds.end() && seen->first.b;
    text +=
        entry_text(behaviour, has_example ? fmt::format("first seen at {}: {}",
                                                        seen->first.b->place(), seen->first.b->text)
                                          : "");
  }
  return text;
}

}  // namespace latchtrace
