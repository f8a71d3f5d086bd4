#include "models/a500/media/program.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/startup_sequence.hpp"
#include "models/a500/system/boot.hpp"

namespace latchtrace::a500 {
namespace {

enum class BootBlock : std::uint8_t { NotBootable, StartsDos, MayStartDos, IsProgram };

// A boot block starts AmigaDOS by looking up its name, which it may hide, with FindResident. That
// takes 90 bytes at most; one that is longer does something else first, or instead.
BootBlock kind_of_boot_block(ByteView image) {
  constexpr std::size_t longest_plain = 128;
  constexpr std::string_view find_resident = "\x4e\xae\xff\xa0";  // jsr -96(a6)
  const std::string_view code = as_text(image.first(disk::boot_size));
  if (!code.starts_with("DOS") || disk::boot_sum(image) != ~0U) return BootBlock::NotBootable;
  if (code.find("dos.library") == code.npos)
    return code.find(find_resident) == code.npos ? BootBlock::IsProgram : BootBlock::MayStartDos;
  return code.find_last_not_of('\0') < longest_plain ? BootBlock::StartsDos
                                                     : BootBlock::MayStartDos;
}

using Choices = std::vector<std::pair<std::string, DiskEntry>>;  // with their paths

void add_executables(const Volume& volume, std::uint32_t folder, const std::string& path,
                     bool needs_icon, Choices& found) {
  for (const DiskEntry& entry : volume.list(folder)) {
    if (entry.is_folder || (needs_icon && !volume.child(folder, entry.name + ".info"))) continue;
    if (is_executable(volume.read(entry))) found.emplace_back(path + entry.name, entry);
  }
}

// Those that Workbench would offer, in the root folder and in its drawers.
Choices executables_with_icons(const Volume& volume) {
  Choices found;
  add_executables(volume, disk::root_block, "", true, found);
  for (const DiskEntry& drawer : volume.list(disk::root_block)) {
    if (drawer.is_folder) add_executables(volume, drawer.block, drawer.name + "/", true, found);
  }
  return found;
}

StartupCommand only_one(const Choices& choices, std::string_view file, std::string_view trouble) {
  if (choices.size() == 1)
    return {.program = choices[0].second, .folder = choices[0].second.parent};
  std::string names;
  for (const auto& [path, entry] : choices) names += " " + printable(path);
  fail("{}: {}; choose with --file among{}", file, trouble, names);
}

StartupCommand unstarted_program(const Volume& volume, std::string_view file) {
  Choices choices;
  add_executables(volume, disk::root_block, "", false, choices);
  if (choices.empty()) choices = executables_with_icons(volume);
  if (choices.empty())
    fail("{}: no startup-sequence starts a program, and none is in the root folder", file);
  return only_one(choices, file, "no startup-sequence starts a program");
}

StartupSequence commands_on(Volume& volume, std::string_view file, std::string_view wanted,
                            BootBlock boot) {
  std::optional<DiskEntry> chosen;
  if (!wanted.empty()) {
    chosen = volume.find(wanted);
    if (!chosen || chosen->is_folder)
      fail("{}: \"{}\" is not on the disk", file, printable(wanted));
  }
  StartupSequence sequence = follow_startup_sequence(volume, file, chosen);
  if (chosen) sequence.loads_workbench = false;
  if (!sequence.commands.empty() || sequence.loads_workbench) return sequence;
  if (chosen) {
    // As from its icon.
    const bool has_icon = volume.child(chosen->parent, chosen->name + ".info").has_value();
    return {{{.program = *chosen, .folder = has_icon ? chosen->parent : disk::root_block}}};
  }
  if (boot == BootBlock::MayStartDos) return {};
  return {{unstarted_program(volume, file)}};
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
  const auto [commands, loads_workbench] = commands_on(*volume, file.name, wanted, boot);
  const Choices icons = loads_workbench ? executables_with_icons(*volume) : Choices{};
  for (const StartupCommand& command : commands) {
    Program candidate = with_command(program, *volume, command);
    if ((&command == &commands.back() && icons.empty()) || !is_helper(candidate)) return candidate;
  }
  if (!loads_workbench) return program;
  return with_command(program, *volume,
                      icons.empty() ? unstarted_program(*volume, file.name)
                                    : only_one(icons, file.name, "it starts Workbench"));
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
