#include "models/c64/media/disk.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/c64/media/bytes.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::size_t d64_block_size = 256;
constexpr std::size_t d64_link_size = 2;
constexpr std::array<std::size_t, 3> d64_block_counts{683, 768, 802};
constexpr std::uint8_t standard_tracks = 35;
constexpr std::uint8_t directory_track = 18;

constexpr std::size_t entry_size = 32;
constexpr std::size_t entry_type = 2;
constexpr std::size_t entry_start = 3;
constexpr std::size_t entry_name = 5;
constexpr std::size_t entry_blocks = 30;
constexpr std::size_t name_size = 16;
constexpr char name_padding = '\xa0';
constexpr std::uint8_t closed_file = 0x80;
constexpr std::uint8_t file_type_bits = 0x07;

constexpr std::size_t map_disk_name = 0x90;
constexpr std::size_t map_disk_id = 0xa2;
constexpr std::size_t map_bytes_per_track = 4;

unsigned sectors_on(unsigned track) {
  if (track <= 17) return 21;
  if (track <= 24) return 19;
  return track <= 30 ? 18 : 17;
}

std::optional<std::size_t> d64_blocks_in(std::size_t size) {
  for (const std::size_t count : d64_block_counts) {
    if (size == count * d64_block_size || size == count * (d64_block_size + 1)) return count;
  }
  return std::nullopt;
}

// The links are placeholders, as in the drive's own listing: BASIC works them out after loading.
void append_listing_line(Bytes& listing, std::uint16_t number, std::string text) {
  std::ranges::replace(text, name_padding, ' ');
  listing.insert(listing.end(), {1, 1, static_cast<std::uint8_t>(number),
                                 static_cast<std::uint8_t>(number >> 8U)});
  listing.insert(listing.end(), text.begin(), text.end());
  listing.push_back(0);
}

}  // namespace

bool matches_file_name(std::string_view pattern, std::string_view name) {
  pattern = pattern.substr(0, name_size);
  if (const std::size_t star = pattern.find('*'); star != std::string_view::npos) {
    pattern = pattern.substr(0, star);
    name = name.substr(0, star);
  }
  return std::ranges::equal(pattern, name, [](char a, char b) { return a == '?' || a == b; });
}

bool Disk::has_image_size(std::size_t size) { return d64_blocks_in(size).has_value(); }

Disk::Disk(ByteView image) : block_count_(d64_blocks_in(image.size()).value_or(0)) {
  if (block_count_ == 0) {
    const std::size_t usual = d64_block_counts[0] * d64_block_size;
    fail("a D64 image has {} bytes, not {}: it is {}", usual, image.size(),
         image.size() < usual ? "cut short" : "of another kind");
  }
  image_.assign(image.begin(), image.end());
  read_directory();
}

// The drive ignores the link in the block map. Protected disks end the directory with a loop or a
// bad link, so those only stop the search.
void Disk::read_directory() {
  std::vector<bool> seen(block_count_);
  Place place{directory_track, 1};
  for (auto index = index_of(place); index && !seen[*index]; index = index_of(place)) {
    seen[*index] = true;
    const ByteView bytes = block(place);
    for (std::size_t at = 0; at < d64_block_size; at += entry_size) {
      const ByteView entry = bytes.subspan(at, entry_size);
      const auto type = static_cast<FileType>(entry[entry_type] & file_type_bits);
      if ((entry[entry_type] & closed_file) == 0 || type > FileType::Relative) continue;
      const std::string_view name = as_text(entry.subspan(entry_name, name_size));
      directory_.push_back({.name = std::string(name.substr(0, name.find(name_padding))),
                            .type = type,
                            .start = {entry[entry_start], entry[entry_start + 1]},
                            .blocks = word_at(entry, entry_blocks)});
    }
    place = {bytes[0], bytes[1]};
  }
}

const Disk::Entry* Disk::find(std::string_view pattern, std::optional<FileType> type) const {
  const auto found = std::ranges::find_if(directory_, [&](const Entry& entry) {
    return entry.type != FileType::Deleted && entry.type == type.value_or(entry.type) &&
           matches_file_name(pattern, entry.name);
  });
  return found == directory_.end() ? nullptr : &*found;
}

// In a file's last block the link's track is 0, and its sector is the index of the last byte.
Bytes Disk::read(const Entry& entry) const {
  Bytes content;
  Place place = entry.start;
  for (std::size_t blocks = 0; blocks < block_count_; ++blocks) {
    const ByteView bytes = block(place);
    if (bytes.empty()) {
      fail("\"{}\" leads to track {}, sector {}, which the disk does not have",
           printable(entry.name), place.track, place.sector);
    }
    place = {bytes[0], bytes[1]};
    const bool is_last = place.track == 0;
    const std::size_t end =
        is_last ? std::max<std::size_t>(place.sector + 1, d64_link_size) : d64_block_size;
    content.insert(content.end(), bytes.begin() + d64_link_size, bytes.begin() + end);
    if (is_last) return content;
  }
  fail("the blocks of \"{}\" form a loop", printable(entry.name));
}

std::optional<std::size_t> Disk::index_of(Place place) const {
  if (place.track == 0 || place.sector >= sectors_on(place.track)) return std::nullopt;
  std::size_t index = place.sector;
  for (unsigned track = 1; track < place.track; ++track) index += sectors_on(track);
  return index < block_count_ ? std::optional(index) : std::nullopt;
}

ByteView Disk::block(Place place) const {
  const std::optional<std::size_t> index = index_of(place);
  return index ? ByteView(image_).subspan(*index * d64_block_size, d64_block_size) : ByteView();
}

// The table holds the disk controller's codes: 1 for a good block, 2 to 11 for errors 20 to 29.
unsigned Disk::read_error(Place place) const {
  const std::size_t at = block_count_ * d64_block_size + index_of(place).value_or(block_count_);
  const unsigned code = at < image_.size() ? image_[at] : 1;
  return code >= 2 && code <= 11 ? code + 18 : 0;
}

Bytes Disk::listing() const {
  constexpr std::array type_names{"DEL", "SEQ", "PRG", "USR", "REL"};
  const ByteView map = block({directory_track, 0});
  Bytes listing = word_bytes(0x0401);
  append_listing_line(listing, 0,
                      fmt::format("\x12\"{}\" {}", as_text(map.subspan(map_disk_name, name_size)),
                                  as_text(map.subspan(map_disk_id, 5))));
  for (const Entry& entry : directory_) {
    std::string text = std::string(entry.blocks < 10 ? 3 : entry.blocks < 100 ? 2 : 1, ' ');
    text += '"' + entry.name + '"' + std::string(name_size + 1 - entry.name.size(), ' ');
    text += type_names[static_cast<std::size_t>(entry.type)];
    text.resize(27, ' ');
    append_listing_line(listing, entry.blocks, text);
  }
  unsigned free_blocks = 0;
  for (unsigned track = 1; track <= standard_tracks; ++track) {
    if (track != directory_track) free_blocks += map[track * map_bytes_per_track];
  }
  append_listing_line(listing, free_blocks, "BLOCKS FREE.             ");
  listing.insert(listing.end(), {0, 0});
  return listing;
}

}  // namespace latchtrace::c64
