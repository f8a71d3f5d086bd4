#include "recorder/request.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/files.hpp"
#include "base/text.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "recorder/archives.hpp"
#include "recorder/files_beside.hpp"
#include "recorder/hardware.hpp"
#include "recorder/own_roms.hpp"
#include "recorder/release.hpp"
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
  fail(
      "{}: not a C64 program (PRG, P00, T64, TAP, D64, D81, G64, CRT), an Amiga one (hunk "
      "executable, ADF, DMS), or one of those in a gzip, zip or LHA file",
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
  std::vector<std::string> paths = symbol_file_names(program, machine);
  std::erase_if(paths, [](const std::string& path) {
    std::error_code ignored;
    return !fs::is_regular_file(path, ignored);
  });
  return paths;
}

std::vector<NamedFile> read_named_files(const std::vector<std::string>& paths,
                                        std::size_t size_limit) {
  std::vector<NamedFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({path, read_file(path, size_limit)});
  return files;
}

// Leaves all that lay beside the program in `files`.
void unpack_program(LaunchRequest& request) {
  Release release = release_in(request.program, setting_of(request.settings, "file"));
  if (release.is_the_wanted) request.settings.erase("file");
  request.program = std::move(release.program);
  request.disks = std::move(release.disks);
  request.files = std::move(release.files);
}

std::vector<NamedFile> read_disks(const std::vector<std::string>& paths) {
  std::vector<NamedFile> disks = read_named_files(paths, max_program_size);
  for (NamedFile& disk : disks) {
    if (is_archive(disk.bytes)) disk = release_in(disk, "").program;
  }
  return disks;
}

std::vector<NamedFile> symbol_files_found(const fs::path& program, const LaunchRequest& request) {
  std::vector<NamedFile> found =
      read_named_files(symbol_files_beside(program, *request.machine), max_symbol_file_size);
  for (const std::string& name :
       symbol_file_names(fs::path(request.program.name).filename(), *request.machine)) {
    const auto packed = std::ranges::find(request.files, name, &NamedFile::name);
    if (packed != request.files.end()) found.push_back(*packed);
  }
  std::erase_if(found, [&](const NamedFile& file) { return !holds_symbols_for(request, file); });
  return found;
}

// Only an Amiga executable can open the files beside it; a disk holds its own.
void choose_files(LaunchRequest& request, const std::string& folder) {
  const bool can_open_files = a500::is_executable(request.program.bytes);
  if (!can_open_files) request.files.clear();
  if (folder.empty()) return;
  if (!can_open_files) fail("{}: --folder is for an Amiga executable", request.program.name);
  request.files = files_in_folder(folder);
}

// `--firmware own` demands the environment's ROMs, and any other choice does without them.
void choose_roms(LaunchRequest& request, const RecordOptions& options) {
  const Family family = request.machine->family;
  const auto choice = request.settings.find("firmware");
  const bool has_chosen = choice != request.settings.end();
  const bool demands_own = has_chosen && choice->second == "own";
  if (demands_own) request.settings.erase(choice);
  const bool takes_own =
      options.roms.empty() && (demands_own || (!has_chosen && options.may_use_own_roms));
  request.roms = read_roms(takes_own ? own_roms(family) : options.roms);
  if (demands_own && request.roms.empty())
    fail("{}: its firmware is to be your own, but {} lists no ROM", request.program.name,
         own_roms_variable(family));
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
                        .settings = options.settings};
  request.settings.erase("layout");  // which is a log's
  const bool is_packed = is_archive(request.program.bytes);
  if (is_packed) unpack_program(request);
  request.machine = &choose_machine(request.program, options.machine);
  choose_roms(request, options);
  settle_hardware(request);
  if (!options.disks.empty()) request.disks = read_disks(options.disks);
  request.symbol_files = options.symbols.empty()
                             ? symbol_files_found(program, request)
                             : read_named_files(options.symbols, max_symbol_file_size);
  choose_files(request, options.folder);
  if (options.folder.empty() && !is_packed && a500::is_executable(request.program.bytes))
    offer_files_in(program.has_parent_path() ? program.parent_path() : ".", request);
  if (!options.entry.empty()) {
    const Address entry = resolve_entry(options.entry, request);
    request.settings["entry"] = std::to_string(entry);
  }
  return request;
}

std::vector<NamedFile> read_roms(const std::vector<std::string>& paths) {
  return read_named_files(paths, max_rom_size);
}

std::vector<NamedFile> roms_to_repeat(const Header& header, const std::vector<std::string>& given) {
  if (!given.empty()) return read_roms(given);
  std::vector<NamedFile> roms = read_roms(own_roms(header.machine->family));
  std::erase_if(roms, [&](const NamedFile& rom) {
    return std::ranges::find(header.firmware, hash_of(rom.bytes), &Firmware::hash) ==
           header.firmware.end();
  });
  return roms;
}

std::vector<std::string> files_read(const std::string& program, const RecordOptions& options) {
  std::vector<std::string> files{program, options.input};
  const auto add = [&](const std::vector<std::string>& paths) {
    files.insert(files.end(), paths.begin(), paths.end());
  };
  add(options.symbols);
  add(options.roms);
  add(options.disks);
  for (const Family family : {Family::C64, Family::A500}) {
    add(symbol_files_beside(program, usual_machine(family)));
    add(own_rom_paths(family));
  }
  if (!options.folder.empty()) {
    for (const std::string& path : paths_in_folder(options.folder))
      files.push_back(fs::path(options.folder) / path);
  }
  return files;
}

Launch launch(const LaunchRequest& request) {
  Launch launched = launch_model(request);
  if (!request.symbol_files.empty()) launched.symbols = symbols_with_files(request, launched);
  return launched;
}

}  // namespace latchtrace
