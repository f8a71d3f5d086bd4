#pragma once

// Which of an archive's files is the program, and which go with it.

#include <filesystem>
#include <string_view>
#include <vector>

#include "schemas/header.hpp"

namespace latchtrace {

struct Release {
  NamedFile program;             // "game.zip/bin/game"
  std::vector<NamedFile> disks;  // further ones of the same set
  std::vector<NamedFile> files;  // in the program's folder and below, by their paths from there
  bool is_the_wanted = false;    // otherwise the name that was asked for may be on the disk
};

// That of a disk, a tape, a cartridge or a C64 program. An Amiga executable has none of its own.
bool has_program_extension(const std::filesystem::path& name);

// `wanted` is a path or a name in the archive, or empty. Errors name the archive, and the programs
// to choose from.
Release release_in(const NamedFile& archive, std::string_view wanted);

}  // namespace latchtrace
