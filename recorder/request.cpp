#include "recorder/request.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "schemas/notation.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

struct Loader {
  Family family;
  std::string_view default_machine;
  bool (*recognises)(const NamedFile&);
  Launch (*launch)(const LaunchRequest&);
  std::span<const std::string_view> symbol_extensions;
};

constexpr std::string_view a500_symbol_extensions[] = {".lst", ".LST"};
constexpr std::string_view c64_symbol_extensions[] = {".dbg",    ".lbl", ".vs",  ".sym",
                                                      ".labels", ".LBL", ".SYM", ".DBG"};

// A PRG has no signature, so the C64 is asked last.
constexpr Loader loaders[] = {
    {Family::A500, "a500", is_a500_program, launch_a500, a500_symbol_extensions},
    {Family::C64, "c64", is_c64_program, launch_c64, c64_symbol_extensions},
};

const Loader& loader_for(const NamedFile& program) {
  if (program.bytes.empty()) fail("{}: the file is empty", program.name);
  if (Trace::recognises(program.bytes)) fail("{}: this is a trace, not a program", program.name);
  for (const Loader& loader : loaders) {
    if (loader.recognises(program)) return loader;
  }
  fail("{}: not a C64 program (PRG, P00, T64, D64, CRT) or an Amiga one (hunk executable, ADF)",
       program.name);
}

const Machine& choose_machine(const Loader& loader, const NamedFile& program,
                              std::string_view name) {
  const Machine& usual = machine_named(loader.default_machine);
  const Machine& chosen = name.empty() ? usual : machine_named(name);
  if (chosen.family != usual.family) {
    fail("{}: this is a program for the {}, but the machine asked for is {}", program.name,
         usual.family_name, chosen.name);
  }
  return chosen;
}

std::vector<std::string> symbol_files_beside(const fs::path& program, const Loader& loader) {
  std::vector<std::string> found;
  for (const std::string_view extension : loader.symbol_extensions) {
    const fs::path path = fs::path(program).replace_extension(extension);
    std::error_code ignored;
    if (path != program && fs::is_regular_file(path, ignored)) found.push_back(path);
  }
  return found;
}

std::vector<NamedFile> read_named_files(const std::vector<std::string>& paths,
                                        std::size_t size_limit) {
  std::vector<NamedFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({path, read_file(path, size_limit)});
  return files;
}

// A symbol has an address only once the program is loaded. A C64 program may have no entry of its
// own, so it is loaded for that with a stand-in.
Address resolve_entry(std::string_view text, LaunchRequest request) {
  Header names{.machine = request.machine, .program_name = request.program.name};
  if (!parse_number(text)) {
    if (request.machine->family == Family::C64) request.settings["entry"] = "2048";
    names.symbols = launch(request).symbols;
  }
  return parse_address(text, names);
}

}  // namespace

LaunchRequest make_request(const fs::path& program, const RecordOptions& options) {
  LaunchRequest request{.program = {program, read_file(program, max_program_size)},
                        .roms = read_roms(options.roms),
                        .settings = options.settings};
  const Loader& loader = loader_for(request.program);
  request.machine = &choose_machine(loader, request.program, options.machine);
  request.symbol_files = read_named_files(
      options.symbols.empty() ? symbol_files_beside(program, loader) : options.symbols,
      max_symbol_file_size);
  if (!options.entry.empty()) {
    const Address entry = resolve_entry(options.entry, request);
    request.settings["entry"] = std::to_string(entry);
  }
  return request;
}

std::vector<NamedFile> read_roms(const std::vector<std::string>& paths) {
  return read_named_files(paths, max_rom_size);
}

Launch launch(const LaunchRequest& request) {
  return std::ranges::find(loaders, request.machine->family, &Loader::family)->launch(request);
}

}  // namespace latchtrace
