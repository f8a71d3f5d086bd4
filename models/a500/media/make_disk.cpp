#include "models/a500/media/make_disk.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "models/a500/media/disk_layout.hpp"

namespace latchtrace::a500 {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view start_dos =
    "\x43\xfa\x00\x10"  // lea name(pc),a1
    "\x4e\xae\xff\xa0"  // jsr FindResident(a6)
    "\x20\x40"          // move.l d0,a0
    "\x20\x68\x00\x16"  // move.l RT_INIT(a0),a0
    "\x70\x00"          // moveq #0,d0
    "\x4e\x75"          // rts
    "dos.library"sv;

class DiskWriter {
 public:
  explicit DiskWriter(FileSystem system) : is_fast_(system == FileSystem::Fast) {
    std::ranges::copy("DOS"sv, image_.begin());
    image_[3] = is_fast_ ? disk::Fast : 0;
    put_longword(image_, 8, disk::root_block);
    install_boot_code(image_, as_bytes(start_dos));
    name_header(disk::root_block, "Program", disk::RootEntry);
    set(disk::root_block, disk::Used, disk::table_entries);
    set(disk::root_block, disk::BitmapValid, ~0U);
    set(disk::root_block, disk::Bitmap, bitmap_block);
  }

  void add(const DiskFile& file) {
    const std::uint32_t header = add_entry(file.path, disk::FileEntry);
    set(header, disk::FileSize, file.content.size());
    const std::size_t each = is_fast_ ? disk::block_size : disk::old_data_size;
    std::uint32_t table = header;
    std::uint32_t previous = header;
    for (std::size_t index = 0; index * each < file.content.size(); ++index) {
      const std::size_t place = index % disk::table_entries;
      if (place == 0 && index > 0) table = extend(table, header);
      const ByteView rest = ByteView(file.content).subspan(index * each);
      const std::uint32_t data = add_data(rest.first(std::min(each, rest.size())), header, index);
      set(table, disk::data_pointer(place), data);
      set(table, disk::Count, place + 1);
      if (!is_fast_ || index == 0) set(std::exchange(previous, data), disk::NextData, data);
    }
  }

  Bytes finish() {
    for (const std::uint32_t number : typed_)
      set(number, disk::Checksum, -disk::block_sum(block(number)));
    for (std::uint32_t free = next_; free != disk::root_block; free = after(free)) {
      const std::size_t at = 4 + (free - 2) / 32 * 4;
      set(bitmap_block, at, longword_at(block(bitmap_block), at) | (1U << ((free - 2) % 32)));
    }
    set(bitmap_block, 0, -disk::block_sum(block(bitmap_block)));
    return std::move(image_);
  }

 private:
  static constexpr std::uint32_t bitmap_block = disk::root_block + 1;

  static std::uint32_t after(std::uint32_t number) {
    return number + 1 == disk::standard_size / disk::block_size ? 2 : number + 1;
  }

  std::span<std::uint8_t> block(std::uint32_t number) {
    return std::span(image_).subspan(number * disk::block_size, disk::block_size);
  }
  void set(std::uint32_t number, std::size_t field, std::uint32_t value) {
    put_longword(block(number), field, value);
  }
  void set_type(std::uint32_t number, disk::BlockType type) {
    set(number, disk::Type, type);
    typed_.push_back(number);
  }

  std::uint32_t allocate() {
    if (next_ == disk::root_block) fail("it does not fit on a floppy");
    return std::exchange(next_, after(next_));
  }

  void name_header(std::uint32_t number, std::string_view name, disk::Subtypes subtype) {
    set_type(number, disk::HeaderBlock);
    set(number, disk::Subtype, subtype);
    block(number)[disk::Name] = name.size();
    std::ranges::copy(name, &block(number)[disk::Name + 1]);
  }

  std::uint32_t folder_at(const std::string& path) {
    if (!folders_.contains(path)) folders_[path] = add_entry(path, disk::FolderEntry);
    return folders_[path];
  }

  std::uint32_t add_entry(const std::string& path, disk::Subtypes subtype) {
    const std::size_t slash = path.rfind('/');
    const std::uint32_t parent =
        slash == path.npos ? disk::root_block : folder_at(path.substr(0, slash));
    const std::string name = path.substr(slash + 1, disk::longest_name);
    const std::size_t chain = disk::Table + 4 * disk::hash_chain_of(name, image_[3]);
    const std::uint32_t header = allocate();
    name_header(header, name, subtype);
    set(header, disk::Owner, header);
    set(header, disk::Parent, parent);
    set(header, disk::NextInChain, longword_at(block(parent), chain));
    set(parent, chain, header);
    return header;
  }

  std::uint32_t extend(std::uint32_t table, std::uint32_t header) {
    const std::uint32_t extension = allocate();
    set_type(extension, disk::ExtensionBlock);
    set(extension, disk::Owner, extension);
    set(extension, disk::Parent, header);
    set(extension, disk::Subtype, disk::FileEntry);
    set(table, disk::Extension, extension);
    return extension;
  }

  std::uint32_t add_data(ByteView bytes, std::uint32_t header, std::size_t index) {
    const std::uint32_t data = allocate();
    std::ranges::copy(bytes, &block(data)[is_fast_ ? 0 : disk::Table]);
    if (is_fast_) return data;
    set_type(data, disk::DataBlock);
    set(data, disk::Owner, header);
    set(data, disk::Count, index + 1);
    set(data, disk::Used, bytes.size());
    return data;
  }

  bool is_fast_;
  Bytes image_ = Bytes(disk::standard_size);
  std::uint32_t next_ = bitmap_block + 1;
  std::vector<std::uint32_t> typed_;  // the blocks that carry a checksum
  std::map<std::string, std::uint32_t> folders_;
};

}  // namespace

Bytes make_disk(std::span<const DiskFile> files, FileSystem system) {
  DiskWriter writer(system);
  for (const DiskFile& file : files) writer.add(file);
  return writer.finish();
}

void install_boot_code(Bytes& image, ByteView code) {
  constexpr std::size_t checksum = 4;
  if (code.size() > disk::boot_size - disk::boot_code) fail("it does not fit in a boot block");
  std::fill(&image[disk::boot_code], &image[disk::boot_size], 0);
  std::ranges::copy(code, &image[disk::boot_code]);
  put_longword(image, checksum, 0);
  put_longword(image, checksum, ~disk::boot_sum(image));
}

}  // namespace latchtrace::a500
