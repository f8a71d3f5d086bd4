#pragma once

#include <memory>
#include <optional>

#include "models/a500/media/hunk_file.hpp"
#include "models/a500/media/volume.hpp"
#include "models/launch.hpp"

namespace latchtrace::a500 {

// What a file has to run: an executable, alone or on a floppy, or a floppy's boot block.
struct Program {
  std::string name;         // for messages: "game.adf: game"
  std::vector<Hunk> hunks;  // none for a boot block
  std::string arguments;
  std::uint32_t stack_size = 0;

  std::shared_ptr<const Bytes> disk;  // null for a bare executable
  std::optional<Volume> volume;       // of `disk`
  std::uint32_t current_folder = disk::root_block;

  [[nodiscard]] bool is_boot_block() const { return hunks.empty(); }
  // In the first hunk, or in the boot block.
  [[nodiscard]] Address entry_offset() const { return is_boot_block() ? disk::boot_code : 0; }
};

// `wanted` is the path of the executable on a floppy, or empty for the one that the floppy starts.
Program find_program(const NamedFile& file, std::string_view wanted = {});

}  // namespace latchtrace::a500
