#include "recorder/a500/program.hpp"

#include "recorder/a500/startup_sequence.hpp"
#include "schemas/error.hpp"
#include "schemas/text.hpp"

namespace latchtrace::a500 {
namespace {

enum class BootBlock : std::uint8_t { NotBootable, StartsDos, MayStartDos, IsProgram };

// A boot block starts AmigaDOS by looking up its name. That takes 90 bytes at most; one that is
// longer does something else first, or instead.
BootBlock kind_of_boot_block(ByteView image) {
  constexpr std::size_t longest_plain = 128;
  const std::string_view code = as_text(image.first(disk::boot_size));
  if (!code.starts_with("DOS") || disk::boot_sum(image) != ~0U) return BootBlock::NotBootable;
  if (code.find("dos.library") == code.npos) return BootBlock::IsProgram;
  return code.find_last_not_of('\0') < longest_plain ? BootBlock::StartsDos
                                                     : BootBlock::MayStartDos;
}

DiskEntry only_executable(const Volume& volume, std::string_view file) {
  std::vector<DiskEntry> executables = volume.list(disk::root_block);
  std::erase_if(executables, [&](const DiskEntry& entry) {
    return entry.is_folder || !is_executable(volume.read(entry));
  });
  if (executables.size() == 1) return executables.front();
  if (executables.empty())
    fail("{}: no startup-sequence starts a program, and none is in the root folder", file);
  std::string names;
  for (const DiskEntry& entry : executables) names += " " + printable(entry.name);
  fail("{}: no startup-sequence starts a program; choose with --file among{}", file, names);
}

std::optional<StartupCommand> command_on(Volume& volume, std::string_view file,
                                         std::string_view wanted, BootBlock boot) {
  std::optional<DiskEntry> chosen;
  if (!wanted.empty()) {
    chosen = volume.find(wanted);
    if (!chosen || chosen->is_folder)
      fail("{}: \"{}\" is not on the disk", file, printable(wanted));
  }
  if (auto command = follow_startup_sequence(volume, file, chosen)) return command;
  if (chosen) return StartupCommand{.program = *chosen};
  if (boot == BootBlock::MayStartDos) return std::nullopt;
  return StartupCommand{.program = only_executable(volume, file)};
}

Program program_on_disk(const NamedFile& file, std::string_view wanted) {
  check_disk_image(file.bytes, file.name);
  Program program{.name = file.name, .disk = std::make_shared<Bytes>(file.bytes)};
  const BootBlock boot = kind_of_boot_block(file.bytes);
  if (boot == BootBlock::IsProgram && wanted.empty()) return program;

  program.volume = Volume::mount(*program.disk, file.name);
  if (!program.volume) {
    if (boot == BootBlock::MayStartDos && wanted.empty()) return program;
    fail("{}: the disk has no AmigaDOS file system{}", file.name,
         boot == BootBlock::NotBootable ? ", and no boot block with a right checksum" : "");
  }
  const auto command = command_on(*program.volume, file.name, wanted, boot);
  if (!command) return program;
  program.name += ": " + printable(command->program.name);
  program.hunks = parse_hunks(program.volume->read(command->program), program.name);
  program.arguments = command->arguments;
  program.stack_size = command->stack_size;
  program.current_folder = command->folder;
  program.volume->assign("progdir", command->program.parent);
  return program;
}

}  // namespace

Program find_program(const NamedFile& file, std::string_view wanted) {
  if (file.bytes.empty()) fail("{}: the file is empty", file.name);
  if (is_hunk_file(file.bytes))
    return {.name = file.name, .hunks = parse_hunks(file.bytes, file.name)};
  if (is_disk_image(file.bytes)) return program_on_disk(file, wanted);
  fail("{}: neither an Amiga executable nor a floppy image (ADF)", file.name);
}

}  // namespace latchtrace::a500
