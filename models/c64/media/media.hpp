#pragma once

// The files in which people keep C64 programs. Parsers throw an Error with the cause; the loader
// adds the file's name.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/c64/cartridge.hpp"
#include "models/c64/media/gcr_disk.hpp"
#include "models/c64/media/program.hpp"
#include "models/c64/media/tap.hpp"
#include "models/launch.hpp"

namespace latchtrace::c64 {

struct TapeFile {
  std::string name;  // PETSCII
  Program program;
};

struct Floppy {
  Disk blocks;
  std::optional<GcrDisk> surface;  // a G64's, from which the blocks were read
};

struct Cassette {
  std::vector<std::uint32_t> pulses;
  RecordedFile file;  // the one to start
};

// Either `program` or `cartridge` is set.
struct Medium {
  std::optional<Program> program;  // the one to start
  std::optional<Cartridge> cartridge;
  std::optional<Floppy> disk;
  std::string load_name;             // by which a drive finds `program`
  std::optional<Cassette> cassette;  // a TAP image
  std::vector<TapeFile> tape;        // a T64's, from the file after `program` on
  std::uint64_t hash = 0;            // of the program and of all that it could load later
};

// `wanted` names a file on a disk or tape, in ASCII and with the drive's wildcards. If it is empty,
// the first program is started.
Medium read_medium(const NamedFile& file, std::string_view wanted);
Floppy read_floppy(const NamedFile& file);

std::vector<TapeFile> parse_t64(ByteView bytes);
Cartridge parse_crt(ByteView bytes);
// A ROM's bytes with no header. Only its name tells an Ultimax's, which has no signature, from a
// PRG.
bool is_raw_cartridge(ByteView bytes, bool named_as_rom);
Cartridge parse_raw_cartridge(ByteView bytes);

}  // namespace latchtrace::c64
