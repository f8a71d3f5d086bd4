#include "models/a500/system/files.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace latchtrace::a500 {
namespace {

// A key has its disk's number above its block's.
constexpr Files::Key keys_per_disk = 1U << 24U;

DiskEntry keyed(DiskEntry entry, std::size_t disk) {
  entry.block += disk * keys_per_disk;
  if (entry.parent != 0) entry.parent += disk * keys_per_disk;
  return entry;
}

}  // namespace

Files::Files(std::vector<std::optional<Volume>> volumes) : volumes_(std::move(volumes)) {
  if (volumes_.size() > ram_root / keys_per_disk)
    fail("the limit is {} disks", ram_root / keys_per_disk);
  keep({{.block = ram_root, .name = "Ram Disk", .is_folder = true}});
}

std::vector<Files::Key> Files::roots() const {
  std::vector<Key> keys;
  for (std::size_t disk = 0; disk < volumes_.size(); ++disk) {
    if (const auto& volume = volumes_[disk]) keys.push_back(disk * keys_per_disk + volume->root());
  }
  keys.push_back(ram_root);
  return keys;
}

const Volume& Files::volume_of(Key key) const {
  if (key / keys_per_disk < volumes_.size()) {
    if (const auto& volume = volumes_[key / keys_per_disk]) return *volume;
  }
  fail("it asks dos.library for a file on a disk that has no file system");
}

const Files::Changed* Files::changed(Key key) const {
  const auto found =
      std::ranges::find(changed_, key, [](const Changed& one) { return one.entry.block; });
  return found == changed_.end() ? nullptr : &*found;
}

DiskEntry Files::entry(Key key) const {
  if (const Changed* found = changed(key)) return found->entry;
  return keyed(volume_of(key).entry(key % keys_per_disk), key / keys_per_disk);
}

std::optional<DiskEntry> Files::child(Key folder, std::string_view name) const {
  for (const Changed& one : changed_) {
    if (!one.is_removed && one.entry.parent == folder && equal_ignoring_case(one.entry.name, name))
      return one.entry;
  }
  if (folder >= ram_root) return std::nullopt;
  const auto found = volume_of(folder).child(folder % keys_per_disk, name);
  if (!found) return std::nullopt;
  const DiskEntry on_disk = keyed(*found, folder / keys_per_disk);
  return changed(on_disk.block) == nullptr ? std::optional(on_disk) : std::nullopt;
}

std::vector<DiskEntry> Files::list(Key folder) const {
  std::vector<DiskEntry> entries;
  if (folder < ram_root) entries = volume_of(folder).list(folder % keys_per_disk);
  for (DiskEntry& entry : entries) entry = keyed(entry, folder / keys_per_disk);
  std::erase_if(entries, [&](const DiskEntry& entry) { return changed(entry.block) != nullptr; });
  for (const Changed& one : changed_) {
    if (!one.is_removed && one.entry.parent == folder) entries.push_back(one.entry);
  }
  return entries;
}

std::vector<DiskEntry> Files::ancestry(Key key) const {
  constexpr std::size_t deepest = 128;  // a path has 255 characters
  std::vector<DiskEntry> entries{entry(key)};
  while (entries.back().parent != 0) {
    if (entries.size() == deepest)
      fail("{}: its folders contain each other", key < ram_root ? volume_of(key).file() : "RAM");
    entries.push_back(entry(entries.back().parent));
  }
  std::ranges::reverse(entries);
  return entries;
}

std::optional<DiskEntry> Files::device(std::string_view name, Key folder,
                                       std::uint32_t in_drive) const {
  if (name.empty()) return ancestry(folder).front();
  for (const std::string_view in_ram : {"ram", "ram disk", "t", "env"}) {
    if (equal_ignoring_case(name, in_ram)) return entry(ram_root);
  }
  for (std::size_t disk = 0; disk < volumes_.size(); ++disk) {
    const std::optional<Volume>& volume = volumes_[disk];
    if (!volume || (disk != in_drive && equal_ignoring_case(name, "df0"))) continue;
    if (const auto found = volume->device(name)) return keyed(*found, disk);
  }
  return std::nullopt;
}

std::optional<DiskEntry> Files::find(std::string_view path, Key folder,
                                     std::uint32_t in_drive) const {
  const std::size_t colon = path.find(':');
  return follow_path(
      *this, colon == path.npos ? entry(folder) : device(path.substr(0, colon), folder, in_drive),
      path.substr(colon + 1));
}

const Bytes& Files::content(Key file) {
  if (const Changed* found = changed(file)) return found->content;
  if (!read_.contains(file)) {
    const Volume& volume = volume_of(file);
    read_[file] = volume.read(volume.entry(file % keys_per_disk));
  }
  return read_[file];
}

Files::Changed& Files::keep(Changed changed) {
  if (changed_.size() >= most_changed)
    fail("it has made or changed {} files, which is the limit", most_changed);
  return changed_.emplace_back(std::move(changed));
}

Files::Changed& Files::change(Key key) {
  if (const Changed* found = changed(key)) return changed_[found - changed_.data()];
  return keep({entry(key), content(key)});
}

Files::Key Files::add(Key folder, std::string_view name, bool is_folder) {
  const Key key = ram_root + changed_.size();
  keep({{.block = key, .parent = folder, .name = std::string(name), .is_folder = is_folder}});
  return key;
}

void Files::move(Key key, Key folder, std::string_view name) {
  DiskEntry& moved = change(key).entry;
  moved.parent = folder;
  moved.name = name;
}

void Files::remove(Key key) {
  resize(key, 0);
  change(key).is_removed = true;
}

void Files::resize(Key file, std::size_t size) {
  Changed& resized = change(file);
  std::size_t total = size;
  for (const Changed& other : changed_) total += &other != &resized ? other.content.size() : 0;
  if (total > most_written)
    fail("it has written over {} MB of files, which is the limit", most_written >> 20U);
  resized.content.resize(size);
  resized.entry.size = size;
}

void Files::write(Key file, std::size_t position, ByteView bytes) {
  resize(file, std::max(content(file).size(), position + bytes.size()));
  std::ranges::copy(bytes, change(file).content.data() + position);
}

void Files::Changed::transfer(StateArchive& archive) {
  archive(entry.block, entry.parent, entry.name, entry.is_folder, entry.protection, entry.date,
          entry.comment, content, is_removed);
  entry.size = content.size();
}

void Files::transfer(StateArchive& archive) { archive(changed_); }

}  // namespace latchtrace::a500
