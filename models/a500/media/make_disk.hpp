#pragma once

#include <string>

#include "base/basics.hpp"

namespace latchtrace::a500 {

struct DiskFile {
  std::string path;  // "s/startup-sequence"
  Bytes content;
};

enum class FileSystem : std::uint8_t { Old, Fast };

// A floppy that boots into AmigaDOS. Throws an Error if the files do not fit. Of two whose
// names are the same to AmigaDOS, only the first is kept.
Bytes make_disk(std::span<const DiskFile> files, FileSystem system = FileSystem::Old);

// A partition with the files and some room to spare. Its root is its middle block.
Bytes make_hard_disk(std::span<const DiskFile> files, FileSystem system);

// The floppy as Install leaves it, if it has no boot block that a ROM would run.
Bytes bootable(Bytes image);

// Makes `code` the image's boot program.
void install_boot_code(Bytes& image, ByteView code);

}  // namespace latchtrace::a500
