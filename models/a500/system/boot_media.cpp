#include "models/a500/system/boot_media.hpp"

#include "base/text.hpp"
#include "models/a500/system/boot.hpp"
#include "models/a500/system/mounter.hpp"

namespace latchtrace::a500 {
namespace {

// Two bytes of UTF-8 that stand for a letter of Latin-1 become that letter.
std::string in_latin_1(std::string_view text) {
  std::string letters;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::uint8_t first = text[at];
    const bool is_pair = (first & 0xfeU) == 0xc2 && at + 1 < text.size();
    letters += static_cast<char>(is_pair ? first << 6U | (text[++at] & 0x3fU) : first);
  }
  return letters;
}

void collect_files(const Volume& volume, std::uint32_t folder, const std::string& path,
                   std::vector<DiskFile>& files) {
  constexpr std::size_t most_files = disk::largest_size / disk::block_size;
  constexpr std::size_t longest_path = 255;
  for (const DiskEntry& entry : volume.list(folder)) {
    if (path.size() > longest_path || files.size() > most_files)
      fail("{}: its folders contain each other", volume.file());
    if (entry.is_folder) {
      collect_files(volume, entry.block, path + entry.name + "/", files);
    } else {
      files.push_back({path + entry.name, volume.read(entry)});
    }
  }
}

// Of a floppy that does not start the program by itself.
std::vector<DiskFile> files_of_floppy(const Volume& volume, const Program& program) {
  std::vector<DiskFile> files{
      {std::string(bare_program_path), volume.read(volume.entry(program.file))}};
  collect_files(volume, volume.root(), "", files);
  return files;
}

DiskFile startup_sequence_of(std::string_view lines) {
  return {"s/startup-sequence", {lines.begin(), lines.end()}};
}

std::optional<Bytes> floppy_with(std::vector<DiskFile> first, std::span<const DiskFile> rest) try {
  first.insert(first.end(), rest.begin(), rest.end());
  return make_disk(first);
} catch (const Error&) {
  return std::nullopt;
}

// The system looks for these on the disk that it booted from.
bool is_for_the_system(const DiskFile& file) {
  const std::string folder = lower_case(file.path.substr(0, file.path.find('/') + 1));
  return folder == "libs/" || folder == "fonts/" || folder == "devs/" || folder == "l/";
}

}  // namespace

std::vector<DiskFile> files_of_executable(const LaunchRequest& request) {
  std::vector<DiskFile> files{{std::string(bare_program_path), request.program.bytes}};
  for (const NamedFile& file : request.files) files.push_back({in_latin_1(file.name), file.bytes});
  return files;
}

void prepare_for_rom(Config& config, Program& program, const LaunchRequest& request) {
  if (program.is_started_by_disk) {
    config.disk = bootable(std::move(config.disk));
    return;
  }
  std::vector<DiskFile> files =
      program.volume ? files_of_floppy(*program.volume, program) : files_of_executable(request);
  const std::string command = fmt::format("{}{}{}\n", bare_program_path,
                                          program.arguments.empty() ? "" : " ", program.arguments);
  std::optional<Bytes> floppy;
  if (files.size() == 1) floppy = floppy_with({startup_sequence_of(command)}, files);
  if (!floppy) {
    // A ROM of 256 KB has only the old file system.
    const FileSystem system =
        config.rom.size() > 256 * kilobyte ? FileSystem::Fast : FileSystem::Old;
    program.hard_disk = std::make_shared<Bytes>(make_hard_disk(files, system));
    const std::vector<DiskFile> starters{
        startup_sequence_of(fmt::format("mount-folder\n{}{}", hard_disk_drive, command)),
        {"mount-folder", make_mounter(*program.hard_disk, is_aros(config.rom))}};
    // Programs that were made for a floppy name their files by its drive.
    files.erase(files.begin());
    floppy = floppy_with(starters, files);
    std::erase_if(files, [](const DiskFile& file) { return !is_for_the_system(file); });
    if (!floppy) floppy = floppy_with(starters, files);
    if (!floppy) floppy = make_disk(starters);
  }
  config.disk = std::move(*floppy);
}

}  // namespace latchtrace::a500
