#pragma once

#include <filesystem>

#include "models/launch.hpp"

namespace latchtrace {

// The names under which a program's symbol files may lie beside it.
std::vector<std::string> symbol_file_names(const std::filesystem::path& program,
                                           const Machine& machine);

// Whether a file that has such a name is to be read. A game's level may be called game.map, and a
// packed executable may lie beside the ELF file of what it unpacks.
bool holds_symbols_for(const LaunchRequest& request, const NamedFile& file);

// A launched program's own symbols together with those of the request's symbol files. Errors name
// the file and the cause.
SymbolTable symbols_with_files(const LaunchRequest& request, const Launch& launched);

}  // namespace latchtrace
