#pragma once

#include <string>

#include "base/basics.hpp"

namespace latchtrace::a500 {

struct DiskFile {
  std::string path;  // "s/startup-sequence"
  Bytes content;
};

enum class FileSystem : std::uint8_t { Old, Fast };

// A floppy that boots into AmigaDOS. Throws an Error if the files do not fit.
Bytes make_disk(std::span<const DiskFile> files, FileSystem system = FileSystem::Old);

// Makes `code` the image's boot program.
void install_boot_code(Bytes& image, ByteView code);

}  // namespace latchtrace::a500
