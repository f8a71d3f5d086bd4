#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/launch.hpp"

namespace latchtrace::c64 {

inline constexpr std::size_t max_name_size = 255;

struct Names {
  std::vector<Symbol> symbols;
  std::vector<SourceLine> lines;

  // These drop what lies outside a C64's memory, such as a constant that is no address.
  void add_symbol(std::string_view name, std::uint64_t address);
  void add_end(std::uint64_t address);  // of the symbol before it
  void add_line(std::uint64_t address, std::uint64_t size, std::string_view path,
                std::uint64_t line);
};

// Each file's format is told by its content. Throws if the files have text, yet nothing in it names
// an address.
Names read_symbol_files(const std::vector<NamedFile>& files);

// Whether it is of a known format, and names something. A mistake in such a file is still an error.
bool holds_names(const NamedFile& file);

using TextLines = std::span<const std::string_view>;

// VICE's `al` commands; the symbol lists of ACME, 64tass, xa and KickAssembler.
void read_labels(TextLines lines, Names& into);
// dasm's -s.
void read_dasm_symbols(TextLines lines, Names& into);
// ACME's --report and 64tass's --list with --line-numbers.
void read_listing(TextLines lines, Names& into);
// dasm's -l.
void read_dasm_listing(TextLines lines, Names& into);
// ld65's --dbgfile.
void read_cc65_debug(TextLines lines, Names& into);
// KickAssembler's -debugdump.
void read_kick_debug(TextLines lines, Names& into);

// Whether cc65 could have made the name up, as it does `L00A4`.
bool is_generated_label(std::string_view name);

// With or without `$` or `0x`.
std::optional<std::uint64_t> parse_bare_hex(std::string_view digits);
std::string file_name_of(std::string_view path);

// Removes the text up to the first of `separators` from `text`, and that separator, and returns the
// text without the space around it.
std::string_view take_field(std::string_view& text, std::string_view separators);

}  // namespace latchtrace::c64
