#pragma once

#include <string_view>
#include <vector>

#include "models/launch.hpp"
#include "symbols/fields.hpp"

namespace latchtrace::c64 {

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

}  // namespace latchtrace::c64
