#include "models/a500/media/volume.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/dms.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::pair<std::string_view, std::string_view> other_disk_formats[] = {
    {"UAE--ADF", "an extended ADF"},
    {"UAE-1ADF", "an extended ADF"},
    {"CAPS", "an IPF image"},
};

constexpr std::string_view names_of_the_root[] = {"", "df0", "sys"};
constexpr std::string_view assigned_folders[] = {"c", "s", "l", "libs", "devs", "fonts"};

bool is_one_of(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, lower_case(name)) != names.end();
}

// A length, and then the letters.
std::string counted_text(ByteView header, std::size_t at, std::size_t longest) {
  return std::string(as_text(header).substr(at + 1, std::min<std::size_t>(header[at], longest)));
}

}  // namespace

std::string path_in_own_folder(std::string_view path) {
  const std::size_t colon = path.find(':');
  const std::string_view device = path.substr(0, colon == path.npos ? 0 : colon);
  std::vector<std::string_view> names;
  if (is_one_of(assigned_folders, device)) {
    names.push_back(device);
  } else if (!is_one_of(names_of_the_root, device) && !is_one_of(names_of_own_folder, device)) {
    return "";
  }
  for (path.remove_prefix(colon + 1); !path.empty();) {
    const std::string_view name = path.substr(0, path.find('/'));
    if (name.empty() && names.empty()) return "";
    name.empty() ? names.pop_back() : names.push_back(name);
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return fmt::format("{}", fmt::join(names, "/"));
}

bool is_disk_image(ByteView bytes) {
  const std::string_view text = as_text(bytes);
  constexpr char last_flavour = 7;
  if (text.starts_with("DOS") && text.size() > 3 && bytes[3] <= last_flavour) return true;
  return is_dms(bytes) || bytes.size() == disk::standard_size ||
         std::ranges::any_of(other_disk_formats,
                             [&](const auto& format) { return text.starts_with(format.first); });
}

Bytes sectors_of(ByteView bytes, std::string_view file) {
  if (is_dms(bytes)) return unpack_dms(bytes, file);
  for (const auto& [signature, format] : other_disk_formats) {
    if (as_text(bytes).starts_with(signature)) {
      fail("{}: {}, which is not supported: convert it to a plain ADF", file, format);
    }
  }
  if (bytes.size() < disk::standard_size) {
    fail("{}: a floppy image has {} bytes, but this has {}: the file is cut short", file,
         disk::standard_size, bytes.size());
  }
  if (bytes.size() > disk::largest_size || bytes.size() % disk::cylinder_size != 0) {
    fail(
        "{}: {} bytes is not the size of a double-density floppy, which is all that an Amiga 500 "
        "reads",
        file, bytes.size());
  }
  return {bytes.begin(), bytes.end()};
}

std::optional<Volume> Volume::mount(ByteView image, std::string file, std::uint32_t root) {
  Volume volume(image, std::move(file), root);
  const ByteView header = volume.block(root);
  if (!as_text(image).starts_with("DOS") || longword_at(header, disk::Type) != disk::HeaderBlock ||
      longword_at(header, disk::Subtype) != disk::RootEntry) {
    return std::nullopt;
  }
  return volume;
}

ByteView Volume::block(std::uint32_t number) const {
  if (number < 2 || number >= image_.size() / disk::block_size) {
    fail("{}: the file system refers to block {}, which is not on the disk", file_, number);
  }
  return image_.subspan(number * disk::block_size, disk::block_size);
}

ByteView Volume::checked_block(std::uint32_t number, disk::BlockType type) const {
  const ByteView bytes = block(number);
  if (disk::block_sum(bytes) != 0) fail("{}: block {} has a wrong checksum", file_, number);
  if (longword_at(bytes, disk::Type) != type) {
    fail("{}: block {} is not of the kind that the file system expects there", file_, number);
  }
  return bytes;
}

DiskEntry Volume::entry(std::uint32_t number) const {
  const ByteView header = checked_block(number, disk::HeaderBlock);
  const std::uint32_t subtype = longword_at(header, disk::Subtype);
  const bool is_folder = subtype == disk::RootEntry || subtype == disk::FolderEntry;
  const bool is_root = number == root_;
  const bool has_long_name = image_[3] >= disk::LongNames && !is_root;
  const std::size_t date = has_long_name ? disk::LongNamesDate : disk::Date;
  DiskEntry found{.block = number,
                  .parent = is_root ? 0 : longword_at(header, disk::Parent),
                  .name = has_long_name
                              ? counted_text(header, disk::Comment, disk::longest_long_name)
                              : counted_text(header, disk::Name, disk::longest_name),
                  .is_folder = is_folder,
                  .size = is_folder ? 0 : longword_at(header, disk::FileSize),
                  .date = {longword_at(header, date), longword_at(header, date + 4),
                           longword_at(header, date + 8)}};
  if (is_root) return found;
  found.protection = longword_at(header, disk::Protection);
  found.comment = counted_text(header, disk::Comment + (has_long_name ? found.name.size() + 1 : 0),
                               disk::longest_comment);
  return found;
}

template <class Visit>
void Volume::walk_chain(std::uint32_t folder, std::size_t chain, Visit visit) const {
  std::uint32_t next =
      longword_at(checked_block(folder, disk::HeaderBlock), disk::Table + 4 * chain);
  for (std::size_t length = 0; next != 0 && visit(entry(next)); ++length) {
    if (length == image_.size() / disk::block_size) {
      fail("{}: the folder at block {} has a chain of entries that loops", file_, folder);
    }
    next = longword_at(block(next), disk::NextInChain);
  }
}

std::vector<DiskEntry> Volume::list(std::uint32_t folder) const {
  std::vector<DiskEntry> entries;
  for (std::size_t chain = 0; chain < disk::table_entries; ++chain) {
    walk_chain(folder, chain, [&](DiskEntry found) {
      entries.push_back(std::move(found));
      return true;
    });
  }
  return entries;
}

// Like AmigaDOS it looks no further than it must, so damage elsewhere does no harm.
std::optional<DiskEntry> Volume::child(std::uint32_t folder, std::string_view name) const {
  const std::uint8_t flavour = image_[3];
  if (flavour < disk::LongNames) name = name.substr(0, disk::longest_name);
  const auto folded = [flavour](char letter) { return disk::upper_case(letter, flavour); };
  std::optional<DiskEntry> match;
  walk_chain(folder, disk::hash_chain_of(name, flavour), [&](DiskEntry found) {
    if (std::ranges::equal(found.name, name, {}, folded, folded)) match = std::move(found);
    return !match;
  });
  return match;
}

std::optional<DiskEntry> Volume::device(std::string_view name) const {
  for (const auto& [assigned, folder] : assigns_) {
    if (equal_ignoring_case(assigned, name)) return entry(folder);
  }
  const DiskEntry root = entry(root_);
  if (is_one_of(names_of_the_root, name) || equal_ignoring_case(name, root.name)) return root;
  if (is_one_of(assigned_folders, name)) return child(root.block, name).value_or(root);
  return std::nullopt;
}

std::optional<DiskEntry> Volume::find(std::string_view path,
                                      std::optional<std::uint32_t> folder) const {
  const std::size_t colon = path.find(':');
  return follow_path(
      *this, colon == path.npos ? entry(folder.value_or(root_)) : device(path.substr(0, colon)),
      path.substr(colon + 1));
}

Bytes Volume::read(const DiskEntry& file) const {
  if (file.size > image_.size()) {
    fail("{}: {} claims {} bytes, more than the disk holds", file_, printable(file.name),
         file.size);
  }
  const bool is_fast = (image_[3] & disk::Fast) != 0;
  ByteView table = checked_block(file.block, disk::HeaderBlock);
  std::vector<bool> seen(image_.size() / disk::block_size);
  Bytes content;
  for (std::size_t index = 0; content.size() < file.size; ++index) {
    if (index == disk::table_entries) {
      table = checked_block(longword_at(table, disk::Extension), disk::ExtensionBlock);
      index = 0;
    }
    const std::uint32_t number = longword_at(table, disk::data_pointer(index));
    const ByteView data =
        is_fast ? block(number) : checked_block(number, disk::DataBlock).subspan(disk::Table);
    if (seen[number]) fail("{}: the blocks of {} loop", file_, printable(file.name));
    seen[number] = true;
    content.insert(content.end(), data.begin(), data.end());
  }
  content.resize(file.size);
  return content;
}

void Volume::assign(std::string name, std::uint32_t folder) {
  assigns_.emplace(assigns_.begin(), std::move(name), folder);
}

}  // namespace latchtrace::a500
