// dos.library: the names of files.

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"

namespace latchtrace::a500 {
namespace {

std::uint32_t give_path(System& os, const std::string& path, Address buffer, std::uint32_t size) {
  if (path.size() >= size) return dos_failure(os, LineTooLong);
  os.deliver(buffer, as_bytes(path + '\0'));
  return dos_true;
}

std::uint32_t name_of_lock(System& os) {
  const auto entry = locked_entry(os, os.d(1));
  if (!entry) return dos_failure(os, InvalidLock);
  std::string path;
  for (const DiskEntry& part : os.files.ancestry(entry->block)) {
    path += part.name + (part.parent == 0 ? ":" : part.block != entry->block ? "/" : "");
  }
  return give_path(os, path, os.d(2), os.d(3));
}

std::uint32_t file_part(System& os) { return os.d(1) + os.text(os.d(1)).find_last_of(":/") + 1; }

// The slash before the last name, unless there are only slashes before it.
std::uint32_t path_part(System& os) {
  const Address name = file_part(os);
  const bool follows_folder =
      os.text(os.d(1)).find_first_not_of('/') < name - os.d(1) && os.byte(name - 1) == '/';
  return follows_folder ? name - 1 : name;
}

std::uint32_t add_part(System& os) {
  std::string path = os.text(os.d(1));
  const std::string part = os.text(os.d(2));
  if (part.starts_with(':')) {
    path.resize(path.find(':') == path.npos ? 0 : path.find(':'));
  } else if (part.find(':') != part.npos) {
    path.clear();
  } else if (!path.empty() && !path.ends_with(':') && !path.ends_with('/')) {
    path += '/';
  }
  return give_path(os, path + part, os.d(1), os.d(3));
}

constexpr Function path_table[] = {
    {"NameFromLock", gives<name_of_lock>},
    {"NameFromFH", gives<name_of_lock>},
    {"GetProgramName",
     [](System& os) { os.give(give_path(os, std::string(bare_program_path), os.d(1), os.d(2))); }},
    {"FilePart", gives<file_part>},
    {"PathPart", gives<path_part>},
    {"AddPart", gives<add_part>},
};

}  // namespace

std::span<const Function> path_functions() { return path_table; }

}  // namespace latchtrace::a500
