#pragma once

// Programs as people pass them round: packed with gzip, in an archive, or in a folder with their
// data.

#include <filesystem>
#include <vector>

#include "schemas/header.hpp"

namespace latchtrace {

// Of an archive or a folder. A trace holds the files, and its header has to fit in one block.
inline constexpr std::size_t max_folder_size = 32U << 20U;
inline constexpr std::size_t max_folder_files = 10'000;
void check_folder_limits(std::string_view name, std::size_t files, std::uint64_t size);

// gzip, zip or LHA, by the first bytes.
bool is_archive(ByteView start);

// By their paths in it, in order, and without hidden ones. A gzip file holds one, named after it,
// unless its name says that it packs a tar file.
std::vector<NamedFile> files_in_archive(const NamedFile& archive);

// Whether it is a file or folder that is not hidden, no trace, and no link that leads out of
// `folder` or to a folder.
bool belongs_to_folder(const std::filesystem::directory_entry& entry,
                       const std::filesystem::path& folder);
// All the files below a folder that belong to it, by their paths in it, in order.
std::vector<std::string> paths_in_folder(const std::filesystem::path& folder);
std::vector<NamedFile> files_in_folder(const std::filesystem::path& folder);

}  // namespace latchtrace
