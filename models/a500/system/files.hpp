#pragma once

#include <map>

#include "models/a500/media/volume.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::a500 {

// All that dos.library can name: the volumes of the disks, the RAM disk, and what the program has
// changed on them, which stays in memory. An entry's `block` and `parent` are keys here.
class Files {
 public:
  using Key = std::uint32_t;
  // No entry has these.
  static constexpr Key console = 0;
  static constexpr Key nil = 1;
  static constexpr Key ram_root = 0xff000000;
  static constexpr std::size_t most_written = 8U << 20U;  // bytes, as every keyframe holds them
  static constexpr std::size_t most_changed = 4096;       // entries

  // By the number of their disk. The keys of the first are its blocks' numbers.
  explicit Files(std::vector<std::optional<Volume>> volumes);

  [[nodiscard]] std::vector<Key> roots() const;
  [[nodiscard]] DiskEntry entry(Key key) const;
  [[nodiscard]] std::optional<DiskEntry> child(Key folder, std::string_view name) const;
  [[nodiscard]] std::vector<DiskEntry> list(Key folder) const;
  // From the root down to the entry.
  [[nodiscard]] std::vector<DiskEntry> ancestry(Key key) const;
  // A volume is found by its name, whether or not its disk is `in_drive`.
  [[nodiscard]] std::optional<DiskEntry> find(std::string_view path, Key folder,
                                              std::uint32_t in_drive) const;
  const Bytes& content(Key file);

  // These throw an Error past the limits above.
  Key add(Key folder, std::string_view name, bool is_folder);
  void move(Key key, Key folder, std::string_view name);
  void remove(Key key);
  void resize(Key file, std::size_t size);
  void write(Key file, std::size_t position, ByteView bytes);

  void transfer(StateArchive& archive);

 private:
  struct Changed {
    DiskEntry entry;
    Bytes content;
    bool is_removed = false;

    void transfer(StateArchive& archive);
  };

  [[nodiscard]] const Volume& volume_of(Key key) const;
  [[nodiscard]] std::optional<DiskEntry> device(std::string_view name, Key folder,
                                                std::uint32_t in_drive) const;
  [[nodiscard]] const Changed* changed(Key key) const;
  Changed& change(Key key);
  Changed& keep(Changed changed);

  std::vector<std::optional<Volume>> volumes_;
  std::vector<Changed> changed_;
  std::map<Key, Bytes> read_;  // from the disks
};

}  // namespace latchtrace::a500
