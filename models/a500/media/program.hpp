#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "models/a500/media/hunk_file.hpp"
#include "models/a500/media/make_disk.hpp"
#include "models/a500/media/volume.hpp"
#include "models/launch.hpp"

namespace latchtrace::a500 {

// What a bare executable is called among its files, so that no run depends on its own name.
inline constexpr std::string_view bare_program_path = "program";

// What a file has to run: an executable, alone or on a floppy, or a floppy's boot block.
struct Program {
  std::string name;         // for messages: "game.adf: game"
  std::vector<Hunk> hunks;  // none for a boot block
  std::string arguments;
  std::uint32_t stack_size = 0;

  std::shared_ptr<const Bytes> disk;       // null for a bare executable
  std::shared_ptr<const Bytes> hard_disk;  // see put_on_hard_disk()
  std::optional<Volume> volume;            // of either
  std::uint32_t file = 0;                  // the executable's header there
  std::uint32_t current_folder = disk::root_block;
  bool is_started_by_disk = false;  // by its boot block or its startup-sequence

  [[nodiscard]] bool is_boot_block() const { return hunks.empty(); }
  // In the first hunk, or in the boot block.
  [[nodiscard]] Address entry_offset() const { return is_boot_block() ? disk::boot_code : 0; }
};

// Tells a disk's helpers, which print a greeting or set something up, from its game.
using HelperTest = std::function<bool(const Program&)>;

// `wanted` is the path of the executable on a floppy, or empty for the one that the floppy starts.
// Without `is_helper`, a command is tried on the built-in system.
Program find_program(const NamedFile& file, std::string_view wanted = {},
                     const HelperTest& is_helper = {});

// Gives a bare executable its volume. It is among `files` as bare_program_path.
void put_on_hard_disk(Program& program, std::span<const DiskFile> files);

}  // namespace latchtrace::a500
