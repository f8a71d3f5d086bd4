#include <algorithm>
#include <functional>
#include <map>

#include "base/text.hpp"
#include "schemas/notation.hpp"
#include "symbols/symbol_files.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::size_t max_spans_used = 1U << 20U;

// `line<tab>id=3,file=0,line=41,span=6+7`, without its kind.
class Cc65Record {
 public:
  explicit Cc65Record(std::string_view fields) : fields_(fields) {}

  [[nodiscard]] std::string_view text(std::string_view key) const {
    for (std::string_view rest = fields_; !rest.empty();) {
      const std::string_view name = take_field(rest, "=");
      const bool quoted = rest.starts_with('"');
      if (quoted) rest.remove_prefix(1);
      const std::string_view value = take_field(rest, quoted ? "\"" : ",");
      if (name == key) return value;
      if (quoted) take_field(rest, ",");
    }
    return {};
  }
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view key) const {
    return parse_number(text(key));
  }

 private:
  std::string_view fields_;
};

class Cc65Debug {
 public:
  explicit Cc65Debug(TextLines lines) {
    for (std::string_view line : lines) {
      const std::string_view kind = take_field(line, " \t");
      const Cc65Record record(line);
      if (const auto id = record.number("id")) tables_[kind].emplace(*id, record);
    }
  }

  // Leaves out cheap local labels, those that the C compiler made up, and predefined constants.
  void add_symbols(Names& into) {
    for (const auto& [id, symbol] : tables_["sym"]) {
      const std::string_view name = symbol.text("name");
      const std::optional<std::uint64_t> value = symbol.number("val");
      const bool generated = is_c() && is_generated_label(name);
      if (!value || symbol.number("parent") || generated) continue;
      const std::string full_name = scopes_of(symbol) + std::string(name);
      if (symbol.text("type") == "lab") into.add_symbol(full_name, *value);
      if (symbol.text("type") == "equ" && !name.starts_with("__"))
        equates_.add_symbol(full_name, *value);
    }
    into.symbols.insert(into.symbols.end(), equates_.symbols.begin(), equates_.symbols.end());
  }

  // A name reaches no further than its module's share of a segment. What follows may come from a
  // library, which has no names here.
  void add_ends(Names& into) {
    for (const auto& [id, scope] : tables_["scope"]) {
      if (scope.number("parent")) continue;
      for_each_span(scope, [&](std::uint64_t address, std::uint64_t size, Cc65Record /*segment*/) {
        into.add_end(address + size);
      });
    }
  }

  // A line of C (type 1) says more than the assembly that it became. Those inside macros (type 2)
  // say less than the line that uses them. The C library's lines are not the programmer's to read,
  // and their absence tells its code from the program's.
  void add_lines(Names& into) {
    std::vector<bool> covered(0x10000);
    for (const std::uint64_t type : {1, 0}) {
      for (const auto& [id, line] : tables_["line"]) {
        if (line.number("type").value_or(0) != type || (is_c() && is_of_library(line))) continue;
        add_spans(line, covered, into);
      }
    }
  }

 private:
  Cc65Record linked(std::string_view kind, std::optional<std::uint64_t> id) {
    const auto& table = tables_[kind];
    const auto found = id ? table.find(*id) : table.end();
    return found == table.end() ? Cc65Record({}) : found->second;
  }

  // "enemy.move."
  std::string scopes_of(const Cc65Record& symbol) {
    std::string path;
    for (Cc65Record scope = linked("scope", symbol.number("scope"));
         !scope.text("name").empty() && path.size() < max_name_size;
         scope = linked("scope", scope.number("parent"))) {
      path.insert(0, fmt::format("{:.{}}.", scope.text("name"), max_name_size));
    }
    return path;
  }

  bool is_c() { return !tables_["csym"].empty(); }

  bool is_of_library(const Cc65Record& line) {
    std::string_view modules = linked("file", line.number("file")).text("mod");
    return linked("mod", parse_number(take_field(modules, "+"))).number("lib").has_value();
  }

  void for_each_span(const Cc65Record& owner,
                     const std::function<void(std::uint64_t, std::uint64_t, Cc65Record)>& visit) {
    for (std::string_view ids = owner.text("span"); !ids.empty();) {
      if (++spans_used_ > max_spans_used) fail("its lines have more than {} spans", max_spans_used);
      const Cc65Record span = linked("span", parse_number(take_field(ids, "+")));
      const Cc65Record segment = linked("seg", span.number("seg"));
      if (const auto base = segment.number("start")) {
        visit(*base + span.number("start").value_or(0), span.number("size").value_or(0), segment);
      }
    }
  }

  void add_spans(const Cc65Record& line, std::vector<bool>& covered, Names& into) {
    for_each_span(line, [&](std::uint64_t address, std::uint64_t size, Cc65Record segment) {
      if (address >= covered.size() || covered[address]) return;
      // The runtime's start-up code lies where the variables will.
      if (is_c() && segment.text("name") == "BSS") return;
      size = std::min(size, covered.size() - address);
      std::fill_n(covered.begin() + address, size, true);
      into.add_line(address, size, linked("file", line.number("file")).text("name"),
                    line.number("line").value_or(0));
    });
  }

  std::map<std::string_view, std::map<std::uint64_t, Cc65Record>> tables_;
  Names equates_;
  std::size_t spans_used_ = 0;
};

}  // namespace

void read_cc65_debug(TextLines lines, Names& into) {
  Cc65Debug debug(lines);
  debug.add_symbols(into);
  debug.add_ends(into);
  debug.add_lines(into);
}

// Rows of values between tags that stand on lines of their own.
void read_kick_debug(TextLines lines, Names& into) {
  std::map<std::string_view, std::string_view> sources;
  std::string_view section;
  for (std::string_view line : lines) {
    line = trimmed(line);
    if (line.starts_with('<')) {
      if (line.find("Block") > 2) section = take_field(line, " >");
      continue;
    }
    const std::string_view first = take_field(line, ",");
    if (section == "<Sources") sources[first] = trimmed(line);
    const std::optional<std::uint64_t> second = parse_number(take_field(line, ","));
    const std::string_view third = take_field(line, ",");
    if (!second) continue;
    if (section == "<Labels") into.add_symbol(third, *second);
    if (const auto start = parse_number(first); section == "<Segment" && start) {
      into.add_line(*start, *second - *start + 1, sources[third],
                    parse_number(take_field(line, ",")).value_or(0));
    }
  }
}

}  // namespace latchtrace::c64
