#include "symbols/program_symbols.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "models/a500/media/hunk_symbols.hpp"
#include "symbols/listing.hpp"
#include "symbols/symbol_files.hpp"

namespace latchtrace {

namespace {

SymbolTable c64_symbols(const LaunchRequest& request, const Launch& launched) {
  c64::Names names = c64::read_symbol_files(request.symbol_files);
  return {launched.symbols.segments(), std::move(names.symbols), std::move(names.lines)};
}

// The same build, not stripped.
void add_symbols_of_executable(std::span<a500::Hunk> hunks, const NamedFile& file) {
  std::vector<a500::Hunk> named = a500::parse_hunks(file.bytes, file.name);
  if (!std::ranges::equal(hunks, named, {}, &a500::Hunk::bytes, &a500::Hunk::bytes)) {
    fail("{}: its symbols are those of another build", file.name);
  }
  std::ranges::move(named, hunks.begin());
}

SymbolTable a500_symbols(const LaunchRequest& request, const Launch& launched) {
  const auto chosen = request.settings.find("file");
  std::vector<a500::Hunk> hunks = a500::hunks_to_describe(
      a500::find_program(request.program, chosen == request.settings.end() ? "" : chosen->second));
  for (const NamedFile& file : request.symbol_files) {
    (a500::is_hunk_file(file.bytes) ? add_symbols_of_executable : a500::add_listing)(hunks, file);
  }
  return a500::symbols_of(hunks, launched.hunk_addresses);
}

}  // namespace

SymbolTable symbols_with_files(const LaunchRequest& request, const Launch& launched) {
  switch (request.machine->family) {
    case Family::C64:
      return c64_symbols(request, launched);
    case Family::A500:
      return a500_symbols(request, launched);
  }
  std::abort();
}

}  // namespace latchtrace
