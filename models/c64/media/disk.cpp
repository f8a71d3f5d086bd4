#include "models/c64/media/disk.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/c64/media/bytes.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::size_t block_link_size = 2;
constexpr std::uint8_t standard_tracks = 35;
constexpr std::uint8_t most_tracks = 42;
constexpr std::size_t standard_blocks = 683;
constexpr std::uint8_t directory_track = 18;

constexpr unsigned d81_sectors = 40;
constexpr unsigned d81_tracks = 80;
constexpr std::uint8_t d81_directory_track = 40;

// The table holds the disk controller's codes: 1 for a good block, 2 to 11 for errors 20 to 29.
constexpr unsigned error_less_code = 18;

constexpr std::size_t entry_size = 32;
constexpr std::size_t entry_type = 2;
constexpr std::size_t entry_start = 3;
constexpr std::size_t entry_name = 5;
constexpr std::size_t entry_blocks = 30;
constexpr std::size_t name_size = 16;
constexpr char name_padding = '\xa0';
constexpr std::uint8_t closed_file = 0x80;
constexpr std::uint8_t file_type_bits = 0x07;

constexpr std::size_t id_after_name = 0x12;

constexpr std::size_t disk_name_in_header(Disk::Kind kind) {
  return kind == Disk::Kind::For1581 ? 0x04 : 0x90;
}

struct DiskGeometry {
  Disk::Kind kind;
  std::size_t blocks;
};

std::optional<DiskGeometry> geometry_of(std::size_t size) {
  std::vector<DiskGeometry> known{{Disk::Kind::For1571, 2 * standard_blocks},
                                  {Disk::Kind::For1581, d81_tracks * d81_sectors}};
  for (unsigned extra = 0; extra <= most_tracks - standard_tracks; ++extra)
    known.push_back(
        {Disk::Kind::For1541, standard_blocks + extra * Disk::sectors_on_1541(most_tracks)});
  for (const DiskGeometry& geometry : known) {
    const std::size_t plain = geometry.blocks * Disk::block_size;
    if (size == plain || size == plain + geometry.blocks) return geometry;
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

unsigned Disk::sectors_on_1541(unsigned track) {
  if (track <= 17) return 21;
  if (track <= 24) return 19;
  return track <= 30 ? 18 : 17;
}

bool Disk::has_image_size(std::size_t size) { return geometry_of(size).has_value(); }

Disk::Disk(ByteView image) {
  const std::optional<DiskGeometry> geometry = geometry_of(image.size());
  if (!geometry) {
    fail("a D64 image has {} bytes and a D81 {}, not {}: it is cut short, or of another kind",
         standard_blocks * block_size, d81_tracks * d81_sectors * block_size, image.size());
  }
  kind_ = geometry->kind;
  block_count_ = geometry->blocks;
  image_.assign(image.begin(), image.end());
  image_.resize(block_count_ * (block_size + 1));
}

Disk::Place Disk::header_place() const {
  return {kind_ == Kind::For1581 ? d81_directory_track : directory_track, 0};
}

ByteView Disk::id() const {
  return block(header_place()).subspan(disk_name_in_header(kind_) + id_after_name, 2);
}

// The drive ignores the link in the block map. Protected disks end the directory with a loop or a
// bad link, so those only stop the search.
std::vector<Disk::Entry> Disk::directory() const {
  std::vector<Entry> entries;
  std::vector<bool> seen(block_count_);
  Place place{header_place().track, static_cast<std::uint8_t>(kind_ == Kind::For1581 ? 3 : 1)};
  for (auto index = index_of(place); index && !seen[*index]; index = index_of(place)) {
    seen[*index] = true;
    const ByteView bytes = block(place);
    for (std::size_t at = 0; at < block_size; at += entry_size) {
      const ByteView entry = bytes.subspan(at, entry_size);
      const auto type = static_cast<FileType>(entry[entry_type] & file_type_bits);
      if ((entry[entry_type] & closed_file) == 0 || type > FileType::Relative) continue;
      const std::string_view name = as_text(entry.subspan(entry_name, name_size));
      entries.push_back({.name = std::string(name.substr(0, name.find(name_padding))),
                         .type = type,
                         .start = {entry[entry_start], entry[entry_start + 1]},
                         .blocks = word_at(entry, entry_blocks)});
    }
    place = {bytes[0], bytes[1]};
  }
  return entries;
}

std::optional<Disk::Entry> Disk::find(std::string_view pattern,
                                      std::optional<FileType> type) const {
  const std::vector<Entry> entries = directory();
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.type != FileType::Deleted && entry.type == type.value_or(entry.type) &&
           matches_file_name(pattern, entry.name);
  });
  return found == entries.end() ? std::nullopt : std::optional(*found);
}

// In a file's last block the link's track is 0, and its sector is the index of the last byte.
Disk::Content Disk::read(const Entry& entry) const {
  Bytes content;
  Place place = entry.start;
  for (std::size_t blocks = 0; blocks < block_count_; ++blocks) {
    const ByteView bytes = block(place);
    if (bytes.empty()) {
      fail("\"{}\" leads to track {}, sector {}, which the disk does not have",
           printable(entry.name), place.track, place.sector);
    }
    if (const unsigned error = read_error(place); error != 0) return {content, error};
    place = {bytes[0], bytes[1]};
    const bool is_last = place.track == 0;
    const std::size_t end =
        is_last ? std::max<std::size_t>(place.sector + 1, block_link_size) : block_size;
    content.insert(content.end(), bytes.begin() + block_link_size, bytes.begin() + end);
    if (is_last) return {content};
  }
  fail("the blocks of \"{}\" form a loop", printable(entry.name));
}

// A 1571's second side follows the first.
std::optional<std::size_t> Disk::index_of(Place place) const {
  const auto sectors_on = [&](unsigned track) {
    if (kind_ == Kind::For1581) return d81_sectors;
    const bool is_back = kind_ == Kind::For1571 && track > standard_tracks;
    return sectors_on_1541(is_back ? track - standard_tracks : track);
  };
  if (place.track == 0 || place.sector >= sectors_on(place.track)) return std::nullopt;
  std::size_t index = place.sector;
  for (unsigned track = 1; track < place.track; ++track) index += sectors_on(track);
  return index < block_count_ ? std::optional(index) : std::nullopt;
}

ByteView Disk::block(Place place) const {
  const std::optional<std::size_t> index = index_of(place);
  return index ? ByteView(image_).subspan(*index * block_size, block_size) : ByteView();
}

// Errors 24 to 26 and 28 came from writing, and leave nothing on the disk that a read would find.
unsigned Disk::read_error(Place place) const {
  const std::optional<std::size_t> index = index_of(place);
  const unsigned error = index ? image_[block_count_ * block_size + *index] + error_less_code : 0;
  return (error >= 20 && error <= 23) || error == 27 || error == 29 ? error : 0;
}

void Disk::set_block(Place place, ByteView bytes, unsigned error) {
  const std::optional<std::size_t> index = index_of(place);
  if (!index) return;
  std::ranges::copy(bytes, image_.begin() + *index * block_size);
  image_[block_count_ * block_size + *index] = error == 0 ? 1 : error - error_less_code;
}

// Each track's part of the map begins with its count. The directory's track is left out.
unsigned Disk::free_blocks() const {
  const std::uint8_t own = header_place().track;
  const auto count_of = [&](unsigned track) -> unsigned {
    if (kind_ == Kind::For1581) {
      const unsigned half = (track - 1) / (d81_tracks / 2);
      return block(
          {own, static_cast<std::uint8_t>(1 + half)})[0x10 + (track - 1) % (d81_tracks / 2) * 6];
    }
    return block({own, 0})[track <= standard_tracks ? 4 * track : 0xdc + track - standard_tracks];
  };
  const unsigned sides = kind_ == Kind::For1571 ? 2 : 1;
  unsigned count = 0;
  for (unsigned track = kind_ == Kind::For1581 ? d81_tracks : sides * standard_tracks; track > 0;
       --track)
    count += track == own ? 0 : count_of(track);
  return count;
}

Bytes Disk::listing() const {
  constexpr std::array type_names{"DEL", "SEQ", "PRG", "USR", "REL"};
  const ByteView label = block(header_place()).subspan(disk_name_in_header(kind_));
  Bytes listing = word_bytes(0x0401);
  append_listing_line(listing, 0,
                      fmt::format("\x12\"{}\" {}", as_text(label.first(name_size)),
                                  as_text(label.subspan(id_after_name, 5))));
  for (const Entry& entry : directory()) {
    std::string text = std::string(entry.blocks < 10 ? 3 : entry.blocks < 100 ? 2 : 1, ' ');
    text += '"' + entry.name + '"' + std::string(name_size + 1 - entry.name.size(), ' ');
    text += type_names[static_cast<std::size_t>(entry.type)];
    text.resize(27, ' ');
    append_listing_line(listing, entry.blocks, text);
  }
  append_listing_line(listing, free_blocks(), "BLOCKS FREE.             ");
  listing.insert(listing.end(), {0, 0});
  return listing;
}

}  // namespace latchtrace::c64
