#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/a500/media/disk_layout.hpp"

namespace latchtrace::a500 {

// A file or folder.
struct DiskEntry {
  std::uint32_t block = 0;  // of its header
  std::uint32_t parent = 0;
  std::string name;
  bool is_folder = false;
  std::uint32_t size = 0;
};

// The files on an OFS or FFS floppy. Damage throws an Error, naming the image, when it is met.
class Volume {
 public:
  // Nothing if the image has no file system. `image` is a whole disk, and outlives the volume.
  static std::optional<Volume> mount(ByteView image, std::string file);

  [[nodiscard]] DiskEntry entry(std::uint32_t number) const;
  [[nodiscard]] std::vector<DiskEntry> list(std::uint32_t folder) const;
  // Takes AmigaDOS paths: "df0:s/x", ":x", "/x" for the parent's, and the assigns of a boot disk
  // such as "S:x". Letter case does not matter.
  [[nodiscard]] std::optional<DiskEntry> find(std::string_view path,
                                              std::uint32_t folder = disk::root_block) const;
  [[nodiscard]] Bytes read(const DiskEntry& file) const;

  // Gives a folder a name that paths may begin with, as in "game:level1".
  void assign(std::string name, std::uint32_t folder);

 private:
  Volume(ByteView image, std::string file) : image_(image), file_(std::move(file)) {}

  [[nodiscard]] ByteView block(std::uint32_t number) const;
  [[nodiscard]] ByteView checked_block(std::uint32_t number, disk::BlockType type) const;
  // Until `visit` returns false.
  template <class Visit>
  void walk_chain(std::uint32_t folder, std::size_t chain, Visit visit) const;
  [[nodiscard]] std::optional<DiskEntry> child(std::uint32_t folder, std::string_view name) const;
  [[nodiscard]] std::optional<DiskEntry> device(std::string_view name) const;

  ByteView image_;
  std::string file_;
  std::vector<std::pair<std::string, std::uint32_t>> assigns_;
};

// Whether the file looks like a floppy image, sound or not.
bool is_disk_image(ByteView bytes);
// Throws an Error, naming `file`, unless it is a whole double-density ADF.
void check_disk_image(ByteView bytes, std::string_view file);

}  // namespace latchtrace::a500
