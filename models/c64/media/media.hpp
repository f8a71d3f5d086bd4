#pragma once

// The files in which people keep C64 programs. Parsers throw an Error with the cause; the loader
// adds the file's name.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/c64/cartridge.hpp"
#include "models/c64/media/disk.hpp"
#include "models/c64/media/program.hpp"
#include "models/launch.hpp"

namespace latchtrace::c64 {

struct TapeFile {
  std::string name;  // PETSCII
  Program program;
};

// Either `program` or `cartridge` is set.
struct Medium {
  std::optional<Program> program;  // the one to start
  std::optional<Cartridge> cartridge;
  std::optional<Disk> disk;
  std::vector<TapeFile> tape;  // from the file after `program` on
  std::uint64_t hash = 0;      // of the program and of all that it could load later
};

// `wanted` names a file on a disk or tape, in ASCII and with the drive's wildcards. If it is empty,
// the first program is started.
Medium read_medium(const NamedFile& file, std::string_view wanted);

std::vector<TapeFile> parse_t64(ByteView bytes);
Cartridge parse_crt(ByteView bytes);

}  // namespace latchtrace::c64
