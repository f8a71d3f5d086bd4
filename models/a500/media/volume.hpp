#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "models/a500/media/disk_layout.hpp"

namespace latchtrace::a500 {

// A file or folder.
struct DiskEntry {
  std::uint32_t block = 0;   // of its header
  std::uint32_t parent = 0;  // 0 for a root
  std::string name;
  bool is_folder = false;
  std::uint32_t size = 0;
  std::uint32_t protection = 0;
  std::array<std::uint32_t, 3> date{};  // days, minutes and ticks
  std::string comment;
};

// The entry that `path`, which names no device, leads to from `found`. An empty name stands for the
// parent. `tree` has entry() and child(), as a Volume has.
template <class Tree>
std::optional<DiskEntry> follow_path(const Tree& tree, std::optional<DiskEntry> found,
                                     std::string_view path) {
  while (found && !path.empty()) {
    if (!found->is_folder) return std::nullopt;
    const std::string_view name = path.substr(0, path.find('/'));
    if (name.empty() && found->parent == 0) return std::nullopt;
    found = name.empty() ? tree.entry(found->parent) : tree.child(found->block, name);
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return found;
}

// The files on an OFS or FFS disk. Damage throws an Error, naming the image, when it is met.
class Volume {
 public:
  // Nothing if the image has no file system. `image` is a whole disk, and outlives the volume.
  static std::optional<Volume> mount(ByteView image, std::string file,
                                     std::uint32_t root = disk::root_block);

  [[nodiscard]] std::uint32_t root() const { return root_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] ByteView image() const { return image_; }
  [[nodiscard]] std::optional<DiskEntry> child(std::uint32_t folder, std::string_view name) const;
  // What a path that begins with this name and a colon starts from.
  [[nodiscard]] std::optional<DiskEntry> device(std::string_view name) const;
  [[nodiscard]] DiskEntry entry(std::uint32_t number) const;
  [[nodiscard]] std::vector<DiskEntry> list(std::uint32_t folder) const;
  // Takes AmigaDOS paths: "df0:s/x", ":x", "/x" for the parent's, and the assigns of a boot disk
  // such as "S:x". Letter case does not matter.
  [[nodiscard]] std::optional<DiskEntry> find(std::string_view path,
                                              std::optional<std::uint32_t> folder = {}) const;
  [[nodiscard]] Bytes read(const DiskEntry& file) const;

  // Gives a folder a name that paths may begin with, as in "game:level1".
  void assign(std::string name, std::uint32_t folder);

 private:
  Volume(ByteView image, std::string file, std::uint32_t root)
      : image_(image), file_(std::move(file)), root_(root) {}

  [[nodiscard]] ByteView block(std::uint32_t number) const;
  [[nodiscard]] ByteView checked_block(std::uint32_t number, disk::BlockType type) const;
  // Until `visit` returns false.
  template <class Visit>
  void walk_chain(std::uint32_t folder, std::size_t chain, Visit visit) const;

  ByteView image_;
  std::string file_;
  std::uint32_t root_;
  std::vector<std::pair<std::string, std::uint32_t>> assigns_;
};

// An executable's own folder is the root of its volume, which has these names too.
inline constexpr std::string_view names_of_own_folder[] = {"progdir", "dh0"};
// The names that lead to an AmigaDOS path from there, between slashes: "fonts/x" for "FONTS:x".
// Empty for the folder itself, and for what is not below it.
std::string path_in_own_folder(std::string_view path);

// Whether the file looks like a floppy image, sound or not.
bool is_disk_image(ByteView bytes);
// The sectors of a whole double-density floppy, from an ADF or a DMS. Errors name `file`.
Bytes sectors_of(ByteView bytes, std::string_view file);

}  // namespace latchtrace::a500
