#include "symbols/fields.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace {

std::vector<std::string_view> lines_of_symbol_file(const NamedFile& file) {
  const std::size_t lines =
      std::max(std::ranges::count(file.bytes, '\n'), std::ranges::count(file.bytes, '\r'));
  if (lines > max_symbol_file_lines)
    fail("{}: it has more than the limit of {} lines", file.name, max_symbol_file_lines);
  return text_lines(file.bytes, file.name);
}

std::optional<std::uint64_t> parse_bare_hex(std::string_view digits) {
  if (!remove_prefix(digits, "$")) remove_prefix(digits, "0x");
  return parse_number("$" + std::string(digits));
}

std::string file_name_of(std::string_view path) {
  return std::string(path.substr(path.find_last_of("/\\") + 1, max_name_size));
}

std::string source_name_of(std::string_view linked) {
  // A mangled name can refer back to its own parts, and so double in length every few characters.
  constexpr std::size_t longest_demangled = 128;
  std::string mangled(linked.substr(0, max_name_size));
  if (!mangled.starts_with("_Z") || mangled.size() > longest_demangled) return mangled;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string_view text = demangled ? demangled.get() : "";
  if (text.empty() || text.find("operator") != text.npos) return mangled;
  std::string name;
  int depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '<' || c == '[') ++depth;
    if (depth == 0 && c != ':') name += c;
    if (depth == 0 && c == ':' && !name.empty() && name.back() != '.') name += '.';
    if (c == ')' || c == '>' || c == ']') --depth;
  }
  // What is left may have a template's return type before it, and `const` after it.
  if (name.ends_with(" const")) name.erase(name.rfind(' '));
  const bool is_template = text.find('<') < text.find('(');
  if (is_template) name.erase(0, name.rfind(' ') + 1);
  return name.empty() || name.find(' ') != name.npos ? mangled : name;
}

std::string_view take_field(std::string_view& text, std::string_view separators) {
  text = trimmed(text);
  const std::string_view field = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return trimmed(field);
}

}  // namespace latchtrace
