#include "symbols/symbol_files.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "models/c64/media/program.hpp"
#include "symbols/linked.hpp"

namespace latchtrace::c64 {
namespace {

bool any_line_has(TextLines lines, std::string_view text) {
  return std::ranges::any_of(
      lines, [&](std::string_view line) { return line.find(text) != std::string_view::npos; });
}

// Label files mix constants with labels. Of several names for one address the likeliest label comes
// first: constants tend to be in capitals, and a linker's names begin with two underscores.
int unlikeliness(const Symbol& symbol) {
  if (symbol.name.starts_with("__")) return 2;
  return std::ranges::any_of(symbol.name, [](unsigned char c) { return std::islower(c) != 0; }) ? 0
                                                                                                : 1;
}

void add_sections(const LinkedSections& sections, Names& into) {
  for (const LinkedSection& section : sections) {
    for (const auto& [name, address] : section.symbols)
      name.empty() ? into.add_end(address) : into.add_symbol(name, address);
    for (const SourceLine& line : section.lines)
      into.add_line(line.address, line.size, line.file, line.line);
  }
}

// Whether the file is of a known kind, even if it names nothing.
bool read_symbol_file(const NamedFile& file, Names& into) {
  if (const auto linked = read_linked(file)) {
    add_sections(*linked, into);
    return true;
  }
  const std::vector<std::string_view> lines = lines_of_symbol_file(file);
  try {
    if (any_line_has(lines, "<C64debugger")) {
      read_kick_debug(lines, into);
    } else if (any_line_has(lines, "major=2,minor=")) {
      read_cc65_debug(lines, into);
    } else if (any_line_has(lines, "--- Symbol List")) {
      read_dasm_symbols(lines, into);
    } else if (any_line_has(lines, "------- FILE ")) {
      read_dasm_listing(lines, into);
    } else if (any_line_has(lines, "******** Source: ") ||
               any_line_has(lines, "******  Processing ") ||
               lower_case(file.name).ends_with(".lst")) {
      read_listing(lines, into);
    } else {
      read_labels(lines, into);
      return std::ranges::all_of(lines,
                                 [](std::string_view line) { return trimmed(line).empty(); });
    }
  } catch (const Error& error) {
    fail("{}: {}", file.name, error.what());
  }
  return true;
}

// ld65's label file lists the compiler's own labels and the linker's counts beside the names of
// functions, which they would hide.
void drop_cc65_noise(std::vector<Symbol>& symbols) {
  const auto has = [&](std::string_view name) {
    return std::ranges::find(symbols, name, &Symbol::name) != symbols.end();
  };
  const bool is_c = has("_main") && has("callmain");
  std::erase_if(symbols, [&](const Symbol& symbol) {
    const std::string& name = symbol.name;
    const bool is_count =
        name.starts_with("__") &&
        (name.ends_with("SIZE__") || name.ends_with("_FILEOFFS__") || name.ends_with("_COUNT__"));
    return is_c && (is_count || is_generated_label(name));
  });
}

}  // namespace

bool is_generated_label(std::string_view name) {
  return name.size() == 5 && name[0] == 'L' && parse_number("$" + std::string(name.substr(1)));
}

void Names::add_end(std::uint64_t address) {
  if (address < memory_size) symbols.push_back({"", static_cast<Address>(address)});
}

void Names::add_symbol(std::string_view name, std::uint64_t address) {
  if (address >= memory_size || name.empty()) return;
  symbols.push_back({std::string(name.substr(0, max_name_size)), static_cast<Address>(address)});
}

void Names::add_line(std::uint64_t address, std::uint64_t size, std::string_view path,
                     std::uint64_t line) {
  if (address >= memory_size || size == 0 || size > memory_size || line == 0) return;
  lines.push_back({.address = static_cast<Address>(address),
                   .size = static_cast<std::uint32_t>(size),
                   .file = file_name_of(path),
                   .line = static_cast<std::uint32_t>(line)});
}

bool holds_names(const NamedFile& file) {
  Names names;
  read_symbol_file(file, names);
  return !names.symbols.empty() || !names.lines.empty();
}

Names read_symbol_files(const std::vector<NamedFile>& files) {
  Names names;
  const NamedFile* unknown = nullptr;
  for (const NamedFile& file : files) {
    if (!read_symbol_file(file, names)) unknown = &file;
  }
  if (unknown != nullptr && names.symbols.empty() && names.lines.empty()) {
    fail(
        "{}: no symbols in it; the formats are VICE labels, ELF, linker maps, and those of "
        "ACME, 64tass, KickAssembler, dasm, xa and cc65",
        unknown->name);
  }
  // Assemblers write the same labels into several files.
  std::set<std::pair<Address, std::string>> seen;
  std::erase_if(names.symbols, [&](const Symbol& symbol) {
    return !seen.emplace(symbol.address, symbol.name).second;
  });
  drop_cc65_noise(names.symbols);
  std::ranges::stable_sort(names.symbols, {}, unlikeliness);
  return names;
}

}  // namespace latchtrace::c64
