#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "schemas/notation.hpp"
#include "symbols/symbol_files.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::string_view label_blanks = " \t";
constexpr std::size_t max_namespace_depth = 32;

// "al C:080d .start". 64tass leaves out the "C:" and parts scopes with a colon.
void read_vice_label(std::string_view rest, std::size_t line_number, Names& into) {
  std::string_view place = take_field(rest, label_blanks);
  const std::string_view memory = place.substr(0, place.find(':') + 1);
  place.remove_prefix(memory.size());
  std::string name(take_field(rest, " \t;"));
  const std::optional<std::uint64_t> address = parse_bare_hex(place);
  if (!address || name.empty())
    fail("line {}: a label is written as `al C:080d .name`", line_number);
  if (!memory.empty() && !equal_ignoring_case(memory, "c:")) return;  // a disk drive's
  if (name.starts_with('.')) name.erase(0, 1);
  std::ranges::replace(name, ':', '.');
  into.add_symbol(name, *address);
}

// "start = $80d ; unused", ".label start=$80d {", "main.s:7:1: start = $080d".
void read_assignment(std::string_view line, std::vector<std::string>& scopes, Names& into) {
  const bool opens_scope = line.ends_with('{');
  std::string_view left = take_field(line, "=");
  if (left.ends_with(':')) return;  // 64tass's := sets a variable of the assembler's own
  if (opens_scope && line.empty()) left = trimmed(left.substr(0, left.size() - 1));
  const std::string_view name = left.substr(left.find_last_of(label_blanks) + 1);
  const std::string full_name = (scopes.empty() ? "" : scopes.back()) + std::string(name);
  if (const auto address = parse_number(take_field(line, " \t;{/")))
    into.add_symbol(full_name, *address);
  if (!opens_scope) return;
  if (scopes.size() == max_namespace_depth)
    fail("its scopes are nested more than {} deep", max_namespace_depth);
  scopes.push_back(full_name.substr(0, max_name_size) + '.');
}

// xa's "start, 0x080d, 0, 0x0000".
bool read_xa_label(std::string_view line, Names& into) {
  const std::string_view name = take_field(line, ",");
  const std::string_view value = take_field(line, ",");
  const auto address = parse_number(value);
  if (!address || !value.starts_with("0x") || name.find_first_of(" \t=") != name.npos) return false;
  into.add_symbol(name, *address);
  return true;
}

}  // namespace

void read_labels(TextLines lines, Names& into) {
  std::vector<std::string> scopes;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = trimmed(lines[i].substr(0, lines[i].find(';')));
    if (line.starts_with('#') || line.starts_with("//")) continue;
    std::string_view rest = line;
    const std::string command = lower_case(take_field(rest, label_blanks));
    if ((command == "al" || command == "add_label") && rest.find('=') == std::string_view::npos) {
      read_vice_label(rest, i + 1, into);
    } else if (line.starts_with('}')) {
      if (!scopes.empty()) scopes.pop_back();
    } else if (!read_xa_label(line, into)) {
      read_assignment(line, scopes, into);
    }
  }
}

// "start   080d   (R )". The local label `.loop` of the third SUBROUTINE is listed as `3.loop`, and
// is named here after the label before it, as that number changes from build to build.
void read_dasm_symbols(TextLines lines, Names& into) {
  std::map<std::uint64_t, std::string_view> globals;
  std::vector<std::pair<std::uint64_t, std::string_view>> locals;
  for (std::string_view line : lines) {
    const std::string_view name = take_field(line, label_blanks);
    const auto address = parse_bare_hex(take_field(line, label_blanks));
    // What has quotes is a string, and what has the flag S is a variable of the assembler's own.
    if (!address || name.starts_with("---") || line.find_first_of("\"S") != line.npos) continue;
    const std::size_t text = name.find_first_not_of("0123456789");
    if (text == 0) {
      into.add_symbol(name, *address);
      globals.emplace(*address, name);
    } else if (text != name.npos && name[text] == '.') {
      locals.emplace_back(*address, name.substr(text));
    }
  }
  for (const auto& [address, name] : locals) {
    const auto after = globals.upper_bound(address);
    const std::string_view scope = after == globals.begin() ? "" : std::prev(after)->second;
    into.add_symbol(fmt::format("{}{}", scope.substr(0, max_name_size), name), address);
  }
}

}  // namespace latchtrace::c64
