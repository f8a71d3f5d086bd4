#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/model.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

// The same request gives the same machine, for a recording and for its replay.
struct LaunchRequest {
  const Machine* machine = nullptr;
  NamedFile program;
  std::vector<NamedFile> symbol_files;  // names only: they never change the run
  std::vector<NamedFile> roms;
  std::vector<NamedFile> disks;  // Header::disks
  std::vector<NamedFile> files;  // Header::files
  // By option name. "entry": a decimal address. "file": the one to start from a disk or tape.
  // "chip-ram", "slow-ram", "fast-ram": in KB. "args": an Amiga program's arguments.
  Settings settings;
  // Is told of each path, from its own folder down, that an Amiga executable names. It may throw,
  // so that a run with more `files` can take this one's place.
  std::function<void(const std::string&)> on_path;
  // A keyframe will be restored at once, so a long boot may be left out, and with it the Launch's
  // loaded_hash, symbols and hunk_addresses.
  bool for_keyframe = false;
};

// A machine about to execute the program's first instruction, with an empty log.
struct Launch {
  std::unique_ptr<Model> model;
  std::string model_name;  // Header::model
  std::uint64_t loaded_hash = 0;
  std::vector<Firmware> firmware;
  SymbolTable symbols;  // the program's own; a model reads no symbol file
  std::vector<Address> hunk_addresses;
};

// Whether the file is of that machine's kind, sound or not. A PRG has no signature, so ask about
// the Amiga first.
bool is_a500_program(const NamedFile& file);
bool is_c64_program(const NamedFile& file);

// Errors name the file and the cause.
Launch launch_a500(const LaunchRequest& request);
Launch launch_c64(const LaunchRequest& request);

}  // namespace latchtrace
