#include "models/a500/media/program.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/startup_sequence.hpp"
#include "models/a500/system/boot.hpp"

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

std::vector<StartupCommand> commands_on(Volume& volume, std::string_view file,
                                        std::string_view wanted, BootBlock boot) {
  std::optional<DiskEntry> chosen;
  if (!wanted.empty()) {
    chosen = volume.find(wanted);
    if (!chosen || chosen->is_folder)
      fail("{}: \"{}\" is not on the disk", file, printable(wanted));
  }
  std::vector<StartupCommand> commands = follow_startup_sequence(volume, file, chosen);
  if (!commands.empty()) return commands;
  if (chosen) return {{.program = *chosen}};
  if (boot == BootBlock::MayStartDos) return {};
  return {{.program = only_executable(volume, file)}};
}

Program with_command(Program program, Volume volume, const StartupCommand& command) {
  program.name += ": " + printable(command.program.name);
  program.hunks = parse_hunks(volume.read(command.program), program.name);
  program.file = command.program.block;
  program.is_started_by_disk = command.is_in_script;
  program.arguments = command.arguments;
  program.stack_size = command.stack_size;
  program.current_folder = command.folder;
  volume.assign("progdir", command.program.parent);
  program.volume = std::move(volume);
  return program;
}

Program program_on_disk(const NamedFile& file, std::string_view wanted,
                        const HelperTest& is_helper) {
  Program program{.name = file.name,
                  .disk = std::make_shared<Bytes>(sectors_of(file.bytes, file.name)),
                  .is_started_by_disk = true};
  const BootBlock boot = kind_of_boot_block(*program.disk);
  if (boot == BootBlock::IsProgram && wanted.empty()) return program;
  if (boot == BootBlock::MayStartDos && wanted.empty() && outlasts_a_logo(program)) return program;

  std::optional<Volume> volume = Volume::mount(*program.disk, file.name);
  if (!volume) {
    if (boot == BootBlock::MayStartDos && wanted.empty()) return program;
    fail("{}: the disk has no AmigaDOS file system{}", file.name,
         boot == BootBlock::NotBootable ? ", and no boot block with a right checksum" : "");
  }
  const std::vector<StartupCommand> commands = commands_on(*volume, file.name, wanted, boot);
  for (const StartupCommand& command : commands) {
    Program candidate = with_command(program, *volume, command);
    if (&command == &commands.back() || !is_helper(candidate)) return candidate;
  }
  return program;
}

}  // namespace

Program find_program(const NamedFile& file, std::string_view wanted, const HelperTest& is_helper) {
  if (file.bytes.empty()) fail("{}: the file is empty", file.name);
  if (is_hunk_file(file.bytes))
    return {.name = file.name, .hunks = parse_hunks(file.bytes, file.name)};
  if (is_disk_image(file.bytes))
    return program_on_disk(file, wanted, is_helper ? is_helper : returns_soon_without_firmware);
  fail("{}: neither an Amiga executable nor a floppy image (ADF, DMS)", file.name);
}

void put_on_hard_disk(Program& program, std::span<const DiskFile> files) {
  program.hard_disk = std::make_shared<Bytes>(make_hard_disk(files, FileSystem::Fast));
  program.current_folder = program.hard_disk->size() / disk::block_size / 2;
  Volume volume = Volume::mount(*program.hard_disk, program.name, program.current_folder).value();
  for (const std::string_view name : names_of_own_folder)
    volume.assign(std::string(name), program.current_folder);
  program.file = volume.find(bare_program_path).value().block;
  program.volume = std::move(volume);
}

}  // namespace latchtrace::a500
