#include "symbols/program_symbols.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/hunk_symbols.hpp"
#include "symbols/linked.hpp"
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

std::vector<a500::Hunk> hunks_of(const LaunchRequest& request) {
  return a500::hunks_to_describe(
      a500::find_program(request.program, setting_of(request.settings, "file")));
}

SymbolTable a500_symbols(const LaunchRequest& request, const Launch& launched) {
  std::vector<a500::Hunk> hunks = hunks_of(request);
  for (const NamedFile& file : request.symbol_files) {
    if (a500::is_hunk_file(file.bytes)) {
      add_symbols_of_executable(hunks, file);
    } else if (const auto linked = read_linked(file)) {
      if (!add_linked(hunks, *linked))
        fail("{}: its symbols are those of another build", file.name);
    } else {
      a500::add_listing(hunks, file);
    }
  }
  return a500::symbols_of(hunks, launched.hunk_addresses);
}

bool describes_hunks(const LaunchRequest& request, const NamedFile& file) {
  const auto linked = read_linked(file);
  if (!linked) return a500::is_listing(file);
  std::vector<a500::Hunk> hunks = hunks_of(request);
  return add_linked(hunks, *linked);
}

// UTF-16 is text, and its reader says what to do with it.
bool is_binary(ByteView bytes) {
  const std::string_view text = as_text(bytes);
  return text.find('\0') != text.npos && !text.starts_with("\xff\xfe") &&
         !text.starts_with("\xfe\xff");
}

}  // namespace

std::vector<std::string> symbol_file_names(const std::filesystem::path& program,
                                           const Machine& machine) {
  std::vector<std::string> names;
  for (const std::string_view extension : machine.symbol_extensions)
    names.push_back(std::filesystem::path(program).replace_extension(extension));
  // llvm-mos writes game.prg.elf.
  if (program.has_extension()) names.push_back(program.string() + ".elf");
  std::erase(names, program.string());
  return names;
}

bool holds_symbols_for(const LaunchRequest& request, const NamedFile& file) {
  if (is_binary(file.bytes) && !is_elf_for(request.machine->family, file.bytes)) return false;
  switch (request.machine->family) {
    case Family::C64:
      return c64::holds_names(file);
    case Family::A500:
      return describes_hunks(request, file);
  }
  std::abort();
}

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
