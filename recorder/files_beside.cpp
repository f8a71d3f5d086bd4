#include "recorder/files_beside.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "recorder/archives.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

// What a program may have of one folder, by its paths in `home`.
std::set<fs::path> entries_of(const fs::path& home, const fs::path& folder) {
  std::set<fs::path> entries;
  std::error_code unreadable;
  for (fs::directory_iterator walk(home / folder, unreadable), end; walk != end;
       walk.increment(unreadable)) {
    if (belongs_to_folder(*walk, home)) entries.insert(folder / walk->path().filename());
  }
  return entries;
}

// Each name is looked up in a listing, so none leads out of `home`, and letter case is free.
std::optional<fs::path> spelling_of(const fs::path& wanted, const fs::path& home) {
  fs::path found;
  for (const fs::path& name : wanted) {
    const std::set<fs::path> entries = entries_of(home, found);
    const auto match = std::ranges::find_if(entries, [&](const fs::path& entry) {
      return equal_ignoring_case(entry.filename().string(), name.string());
    });
    if (match == entries.end()) return std::nullopt;
    found = entries.contains(found / name) ? found / name : *match;
  }
  return found;
}

// Every FilesWanted costs a new start, so the second file of a kind brings all of that kind.
std::vector<std::string> paths_brought_by(const fs::path& found, const fs::path& home,
                                          const std::set<std::string>& given) {
  std::vector<std::string> paths;
  if (fs::is_directory(home / found)) {
    for (const std::string& path : paths_in_folder(home / found)) paths.push_back(found / path);
    return paths;
  }
  for (const fs::path& entry : entries_of(home, found.parent_path())) {
    const bool is_alike = found.has_extension() && entry.extension() == found.extension();
    if (is_alike && fs::is_regular_file(home / entry)) paths.push_back(entry);
  }
  const auto is_given = [&](const std::string& path) { return given.contains(path); };
  const bool is_second = !is_given(found) && std::ranges::any_of(paths, is_given);
  return is_second ? paths : std::vector<std::string>{found};
}

}  // namespace

FilesWanted::FilesWanted(fs::path home, std::string_view wanted, std::vector<std::string> paths)
    : Error(fmt::format("it reads \"{}\", which lies beside it; give --folder {}",
                        printable(wanted), home.string())),
      wanted_(wanted),
      home_(std::move(home)),
      paths_(std::move(paths)) {}

void FilesWanted::add_to(LaunchRequest& request, const fs::path& output) const {
  std::uint64_t size = 0;
  for (const NamedFile& file : request.files) size += file.bytes.size();
  for (const std::string& path : paths_) {
    std::error_code no_output_yet;
    if (fs::equivalent(home_ / path, output, no_output_yet))
      fail("{}: the program reads this file, so it cannot be the output", output.string());
    request.files.push_back({path, read_file(home_ / path, max_folder_size)});
    size += request.files.back().bytes.size();
    check_folder_limits(home_.string(), request.files.size(), size);
  }
  std::ranges::sort(request.files, {}, &NamedFile::name);
  offer_files_in(home_, request);
}

bool FilesWanted::add_own_to(LaunchRequest& request, const fs::path& output) const {
  try {
    if (request.on_path) request.on_path(wanted_);
  } catch (const FilesWanted& own) {
    own.add_to(request, output);
    return true;
  }
  return false;
}

void offer_files_in(const fs::path& home, LaunchRequest& request) {
  std::set<std::string> given;
  for (const NamedFile& file : request.files) given.insert(file.name);
  request.on_path = [home, given = std::move(given)](const std::string& wanted) {
    const std::optional<fs::path> found = spelling_of(wanted, home);
    if (!found) return;
    std::vector<std::string> paths = paths_brought_by(*found, home, given);
    std::erase_if(paths, [&](const std::string& path) { return given.contains(path); });
    if (!paths.empty()) throw FilesWanted(home, wanted, std::move(paths));
  };
}

}  // namespace latchtrace
