#include "recorder/request.hpp"

#include <cstdlib>

#include "base/files.hpp"
#include "base/text.hpp"
#include "schemas/notation.hpp"
#include "schemas/trace.hpp"
#include "symbols/program_symbols.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

Family family_of(const NamedFile& program) {
  if (program.bytes.empty()) fail("{}: the file is empty", program.name);
  if (Trace::recognises(program.bytes)) fail("{}: this is a trace, not a program", program.name);
  if (is_a500_program(program)) return Family::A500;
  if (is_c64_program(program)) return Family::C64;  // last, since a PRG has no signature
  fail("{}: not a C64 program (PRG, P00, T64, D64, CRT) or an Amiga one (hunk executable, ADF)",
       program.name);
}

const Machine& choose_machine(const NamedFile& program, std::string_view name) {
  const Machine& usual = usual_machine(family_of(program));
  const Machine& chosen = name.empty() ? usual : machine_named(name);
  if (chosen.family != usual.family) {
    fail("{}: this is a program for the {}, but the machine asked for is {}", program.name,
         usual.family_name, chosen.name);
  }
  return chosen;
}

Launch launch_model(const LaunchRequest& request) {
  switch (request.machine->family) {
    case Family::C64:
      return launch_c64(request);
    case Family::A500:
      return launch_a500(request);
  }
  std::abort();
}

std::vector<std::string> symbol_files_beside(const fs::path& program, const Machine& machine) {
  std::vector<std::string> found;
  for (const std::string_view extension : machine.symbol_extensions) {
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
    if (!request.machine->relocates_programs) request.settings["entry"] = "2048";
    names.symbols = launch(request).symbols;
  }
  return parse_address(text, names);
}

}  // namespace

LaunchRequest make_request(const fs::path& program, const RecordOptions& options) {
  LaunchRequest request{.program = {program, read_file(program, max_program_size)},
                        .roms = read_roms(options.roms),
                        .disks = read_named_files(options.disks, max_program_size),
                        .settings = options.settings};
  request.settings.erase("layout");  // which is a log's
  request.machine = &choose_machine(request.program, options.machine);
  request.symbol_files = read_named_files(
      options.symbols.empty() ? symbol_files_beside(program, *request.machine) : options.symbols,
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
  Launch launched = launch_model(request);
  if (!request.symbol_files.empty()) launched.symbols = symbols_with_files(request, launched);
  return launched;
}

}  // namespace latchtrace
