#include "recorder/release.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "recorder/archives.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

using Members = std::vector<const NamedFile*>;

constexpr std::string_view disk_extensions[] = {".d64", ".d71", ".d81", ".g64",
                                                ".adf", ".adz", ".dms"};
constexpr std::string_view c64_file_extensions[] = {".prg", ".p00", ".t64", ".tap", ".crt"};
// An Amiga's libraries and drivers are hunk files too.
constexpr std::string_view driver_extensions[] = {".library", ".device", ".font", ".datatype"};
constexpr std::size_t max_names_listed = 10;

bool has_one_of(std::span<const std::string_view> extensions, const fs::path& name) {
  return std::ranges::count(extensions, lower_case(name.extension().string())) != 0;
}

bool can_be_started(const NamedFile& file) {
  return has_program_extension(file.name) ||
         (a500::is_executable(file.bytes) && !has_one_of(driver_extensions, file.name));
}

// Disks of one set are named alike but for one place, as "side1" and "side2" or "a" and "b" are.
bool are_of_one_set(const NamedFile& first, const NamedFile& other) {
  if (!has_one_of(disk_extensions, first.name) || first.name.size() != other.name.size())
    return false;
  const auto [in_first, in_other] = std::ranges::mismatch(first.name, other.name);
  return in_first != first.name.end() && std::equal(in_first + 1, first.name.end(), in_other + 1);
}

template <class Test>
Members those_of(Members members, Test test) {
  std::erase_if(members, [&](const NamedFile* file) { return !test(*file); });
  return members;
}

const NamedFile& only_program(const Members& programs, const std::string& archive) {
  if (programs.empty()) fail("{}: it holds no C64 or Amiga program", archive);
  const NamedFile& first = *programs.front();
  const auto follows_first = [&](const NamedFile& file) { return are_of_one_set(first, file); };
  if (those_of(programs, follows_first).size() + 1 == programs.size()) return first;

  const Members namesakes = those_of(programs, [&](const NamedFile& file) {
    return equal_ignoring_case(fs::path(file.name).stem().string(),
                               fs::path(archive).stem().string());
  });
  if (namesakes.size() == 1) return *namesakes.front();

  std::string names;
  for (std::size_t i = 0; i < std::min(programs.size(), max_names_listed); ++i)
    names += (i == 0 ? "" : ", ") + printable(programs[i]->name);
  fail("{}: it holds {} programs; choose one with --file: {}{}", archive, programs.size(), names,
       programs.size() > max_names_listed ? ", ..." : "");
}

// An archive may hold packed disks.
NamedFile taken_out(const NamedFile& member, const NamedFile& archive) {
  NamedFile file{archive.name + '/' + member.name, member.bytes};
  if (!is_archive(file.bytes)) return file;
  std::vector<NamedFile> inner = files_in_archive(file);
  if (inner.size() != 1) fail("{}: an archive inside another must hold one file", file.name);
  return {file.name + '/' + inner.front().name, std::move(inner.front().bytes)};
}

}  // namespace

bool has_program_extension(const fs::path& name) {
  return has_one_of(disk_extensions, name) || has_one_of(c64_file_extensions, name);
}

Release release_in(const NamedFile& archive, std::string_view wanted) {
  std::vector<NamedFile> files = files_in_archive(archive);
  Members all;
  for (const NamedFile& file : files) all.push_back(&file);
  Members named =
      those_of(all, [&](const NamedFile& file) { return equal_ignoring_case(file.name, wanted); });
  if (named.empty()) {
    named = those_of(all, [&](const NamedFile& file) {
      return equal_ignoring_case(fs::path(file.name).filename().string(), wanted);
    });
  }
  const Members programs = all.size() == 1 ? all : those_of(all, can_be_started);
  const NamedFile& program = only_program(named.empty() ? programs : named, archive.name);

  Release release{.program = taken_out(program, archive), .is_the_wanted = !named.empty()};
  const std::string folder = fs::path(program.name).remove_filename();
  std::uint64_t size = release.program.bytes.size();
  for (NamedFile& file : files) {
    if (are_of_one_set(program, file)) {
      size += release.disks.emplace_back(taken_out(file, archive)).bytes.size();
      check_folder_limits(archive.name, release.disks.size(), size);
    }
    if (&file != &program && file.name.starts_with(folder))
      release.files.push_back({file.name.substr(folder.size()), std::move(file.bytes)});
  }
  return release;
}

}  // namespace latchtrace
