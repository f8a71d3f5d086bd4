// The C64 assemblers' listings, for their source lines.

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.hpp"
#include "symbols/symbol_files.hpp"

namespace latchtrace::c64 {
namespace {

// Counts the bytes in "a964", "a9 64" or "0b080a009e323036...".
std::size_t listed_bytes(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return std::isxdigit(c) != 0; }) / 2;
}

// Unlike take_field(), it gives empty cells too.
std::string_view take_cell(std::string_view& row) {
  const std::string_view cell = row.substr(0, row.find('\t'));
  row.remove_prefix(std::min(cell.size() + 1, row.size()));
  return cell;
}

// "     5  080d a964               start lda #FRAMES"
void read_acme_row(std::string_view row, std::string_view file, Names& into) {
  constexpr std::size_t source_column = 32;
  row = row.substr(0, source_column);
  const auto line = parse_number(take_field(row, " "));
  const auto address = parse_bare_hex(take_field(row, " "));
  if (line && address) into.add_line(*address, listed_bytes(row), file, *line);
}

// "7<tab>.080d<tab>a9 64<tab>...", with ">" for "." before data. Where some code runs elsewhere
// than it is loaded, a cell for that address follows the first.
void read_64tass_row(std::string_view row, bool has_run_address, std::string_view file,
                     Names& into) {
  std::string_view number = take_cell(row);
  const auto line = parse_number(take_field(number, ":"));
  std::string_view place = take_cell(row);
  if (!line || !(remove_prefix(place, ".") || remove_prefix(place, ">"))) return;
  const std::string_view run_at = has_run_address ? take_cell(row) : "";
  if (const auto address = parse_bare_hex(run_at.empty() ? place : run_at))
    into.add_line(*address, listed_bytes(take_cell(row)), file, *line);
}

std::string with_tabs_expanded(std::string_view row) {
  constexpr std::size_t tab_width = 8;
  std::string expanded;
  for (const char c : row)
    expanded.append(c == '\t' ? tab_width - expanded.size() % tab_width : 1, c == '\t' ? ' ' : c);
  return expanded;
}

}  // namespace

void read_listing(TextLines lines, Names& into) {
  std::string_view file;
  bool has_run_address = false;
  for (const std::string_view row : lines) {
    if (const std::size_t stars = row.find("******"); stars < 8 && row.find(';') < stars) {
      const std::size_t colon = row.find(": ", stars);
      if (colon != std::string_view::npos) file = trimmed(row.substr(colon + 1));
    } else if (file.empty()) {
      has_run_address = has_run_address || row.find("\t;PC\t") != std::string_view::npos;
    } else if (row.starts_with(' ')) {
      read_acme_row(row, file, into);
    } else {
      read_64tass_row(row, has_run_address, file, into);
    }
  }
}

//   ------- FILE game.asm LEVEL 2 PASS 1
//         4  080d<tabs>       4c 0d 08    start      jmp start
// A line that calls a macro has the number 0, and the macro's own lines follow, from 1. They are
// counted to the call.
void read_dasm_listing(TextLines lines, Names& into) {
  constexpr std::size_t bytes_column = 31;
  constexpr std::size_t bytes_width = 11;
  std::map<std::string_view, std::uint64_t> last_lines;
  std::string_view file;
  bool is_in_macro = false;
  for (std::string_view row : lines) {
    if (remove_prefix(row, "------- FILE ")) {
      file = trimmed(row.substr(0, row.find(" LEVEL ")));
      if (row.find(" LEVEL ") != row.npos) last_lines[file] = 0;
      is_in_macro = false;
      continue;
    }
    const std::string expanded = with_tabs_expanded(row.substr(0, bytes_column + bytes_width));
    const auto number = parse_number(take_field(row, " \t"));
    if (!number) continue;
    std::uint64_t& line = last_lines[file];
    if (*number == 0 && line != 0 && !is_in_macro) {
      is_in_macro = true;
      ++line;
    } else if (!is_in_macro || *number == line + 1) {
      is_in_macro = false;
      line = *number;
    }
    const auto address = parse_bare_hex(take_field(row, " \t"));
    if (address && expanded.size() > bytes_column)
      into.add_line(*address, listed_bytes(expanded.substr(bytes_column, bytes_width)), file, line);
  }
}

}  // namespace latchtrace::c64
