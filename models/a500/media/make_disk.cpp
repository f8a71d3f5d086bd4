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
  DiskWriter(FileSystem system, std::uint32_t blocks, std::string_view name)
      : is_fast_(system == FileSystem::Fast), blocks_(blocks), image_(blocks * disk::block_size) {
    std::ranges::copy("DOS"sv, image_.begin());
    image_[3] = is_fast_ ? disk::Fast : 0;
    put_longword(image_, 8, root_);
    install_boot_code(image_, as_bytes(start_dos));
    name_header(root_, name, disk::RootEntry);
    set(root_, disk::Used, disk::table_entries);
    set(root_, disk::BitmapValid, ~0U);
    allocate_bitmaps();
  }

  void add(const DiskFile& file) {
    const std::uint32_t header = add_entry(file.path, disk::FileEntry);
    if (header == 0) return;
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
    for (std::uint32_t free = next_; free != root_; free = after(free)) {
      const std::uint32_t bitmap = bitmaps_[(free - 2) / blocks_per_bitmap];
      const std::size_t at = 4 + (free - 2) % blocks_per_bitmap / 32 * 4;
      set(bitmap, at, longword_at(block(bitmap), at) | (1U << ((free - 2) % 32)));
    }
    for (const std::uint32_t bitmap : bitmaps_) set(bitmap, 0, -disk::block_sum(block(bitmap)));
    return std::move(image_);
  }

 private:
  static constexpr std::uint32_t blocks_per_bitmap = 8 * (disk::block_size - 4);

  [[nodiscard]] std::uint32_t after(std::uint32_t number) const {
    return number + 1 == blocks_ ? 2 : number + 1;
  }

  // The root lists the first of them, and a chain of blocks the rest.
  void allocate_bitmaps() {
    std::uint32_t list = root_;
    for (std::size_t at = disk::Bitmap; bitmaps_.size() * blocks_per_bitmap < blocks_ - 2;
         at += 4) {
      if (at == (list == root_ ? disk::BitmapExtension : disk::Subtype)) {
        const std::uint32_t extension = allocate();
        set(std::exchange(list, extension), std::exchange(at, 0), extension);
      }
      set(list, at, bitmaps_.emplace_back(allocate()));
    }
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
    if (next_ == root_) fail("it does not fit on a floppy");
    return std::exchange(next_, after(next_));
  }

  void name_header(std::uint32_t number, std::string_view name, disk::Subtypes subtype) {
    set_type(number, disk::HeaderBlock);
    set(number, disk::Subtype, subtype);
    block(number)[disk::Name] = name.size();
    std::ranges::copy(name, &block(number)[disk::Name + 1]);
  }

  // Gives a folder that is there already, or 0 if the name is taken otherwise.
  std::uint32_t add_entry(std::string_view path, disk::Subtypes subtype) {
    const std::size_t slash = path.rfind('/');
    const std::uint32_t parent =
        slash == path.npos ? root_ : add_entry(path.substr(0, slash), disk::FolderEntry);
    if (parent == 0) return 0;
    const std::string_view name = path.substr(slash + 1, disk::longest_name);
    std::uint32_t& header = headers_[{parent, lower_case(name)}];
    if (header != 0) {
      const bool is_folder = longword_at(block(header), disk::Subtype) == disk::FolderEntry;
      return is_folder && subtype == disk::FolderEntry ? header : 0;
    }
    const std::size_t chain = disk::Table + 4 * disk::hash_chain_of(name, image_[3]);
    header = allocate();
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
  std::uint32_t blocks_;
  std::uint32_t root_ = blocks_ / 2;
  Bytes image_;
  std::uint32_t next_ = root_ + 1;
  std::vector<std::uint32_t> bitmaps_;
  std::vector<std::uint32_t> typed_;  // the blocks that carry a checksum
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> headers_;  // by parent and name
};

}  // namespace

Bytes make_disk(std::span<const DiskFile> files, FileSystem system) {
  DiskWriter writer(system, disk::standard_size / disk::block_size, "Program");
  for (const DiskFile& file : files) writer.add(file);
  return writer.finish();
}

Bytes make_hard_disk(std::span<const DiskFile> files, FileSystem system) {
  constexpr std::size_t spare_blocks = 2048;
  constexpr std::size_t blocks_per_table = 32;  // counts extension blocks and bitmaps generously
  std::size_t blocks = spare_blocks;
  for (const DiskFile& file : files) {
    blocks += file.content.size() / disk::old_data_size + std::ranges::count(file.path, '/') + 2;
  }
  blocks += blocks / blocks_per_table;
  DiskWriter writer(system, blocks - blocks % disk::hard_track_blocks, "Folder");
  for (const DiskFile& file : files) writer.add(file);
  return writer.finish();
}

Bytes bootable(Bytes image) {
  if (disk::boot_sum(image) != ~0U) install_boot_code(image, as_bytes(start_dos));
  return image;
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
