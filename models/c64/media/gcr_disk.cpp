#include "models/c64/media/gcr_disk.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "models/c64/media/bytes.hpp"

namespace latchtrace::c64 {
namespace {

// Five cells for four bits, with never more than two zeros or eight ones in a row.
constexpr std::array<std::uint8_t, 16> gcr_codes{0x0a, 0x0b, 0x12, 0x13, 0x0e, 0x0f, 0x16, 0x17,
                                                 0x09, 0x19, 0x1a, 0x1b, 0x0d, 0x1d, 0x1e, 0x15};
constexpr unsigned cells_per_byte = 10;
constexpr unsigned shortest_sync = 10;

constexpr std::uint8_t header_mark = 0x08;
constexpr std::uint8_t data_mark = 0x07;
constexpr std::uint8_t gap_byte = 0x55;
constexpr std::size_t sync_size = 5;
constexpr std::size_t header_gap_size = 9;
constexpr std::size_t sector_size = 354;  // on the track, without the gap that follows

// The DOS's numbers.
enum ReadError : std::uint8_t {
  NoHeader = 20,
  NoSyncMark = 21,
  NoData = 22,
  BadDataSum = 23,
  BadHeaderSum = 27,
  OtherId = 29,
};

std::uint8_t xor_of(ByteView bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), 0, std::bit_xor());
}

// `bytes` come in fours.
void append_gcr(Bytes& track, ByteView bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    std::uint64_t cells = 0;
    for (const std::uint8_t byte : bytes.subspan(at, 4))
      cells = (cells << cells_per_byte) | (gcr_codes[byte >> 4U] << 5U) | gcr_codes[byte & 0x0fU];
    for (int shift = 32; shift >= 0; shift -= 8) track.push_back(cells >> shift);
  }
}

void append_sector(Bytes& track, const Disk& disk, Disk::Place place) {
  const unsigned error = disk.read_error(place);
  const auto spoilt_by = [&](ReadError fault, unsigned byte) {
    return static_cast<std::uint8_t>(error == fault ? ~byte : byte);
  };
  const std::uint8_t sync = error == NoSyncMark ? gap_byte : 0xff;
  const ByteView id = disk.id();
  Bytes header{spoilt_by(NoHeader, header_mark), 0,    place.sector, place.track, id[1],
               spoilt_by(OtherId, id[0]),        0x0f, 0x0f};
  header[1] = spoilt_by(BadHeaderSum, xor_of(header) ^ header[0]);
  track.insert(track.end(), sync_size, sync);
  append_gcr(track, header);
  track.insert(track.end(), header_gap_size, gap_byte);

  const ByteView block = disk.block(place);
  Bytes data(Disk::block_size + 4);
  data[0] = error == NoData ? 0 : data_mark;
  std::ranges::copy(block, data.begin() + 1);
  data[Disk::block_size + 1] = spoilt_by(BadDataSum, xor_of(block));
  track.insert(track.end(), sync_size, sync);
  append_gcr(track, data);
}

GcrDisk unformatted_disk() {
  GcrDisk surface;
  for (unsigned half = 0; half < GcrDisk::half_track_count; ++half)
    surface.half_tracks[half].resize(gcr_track_size(half / 2 + 1));
  return surface;
}

class TrackReader {
 public:
  explicit TrackReader(ByteView track) : track_(track) {}

  // Goes to the end of the next sync mark. False after two turns.
  bool find_sync() {
    for (unsigned ones = 0; at_ < 2 * 8 * track_.size(); ++at_) {
      if (!cell(at_) && ones >= shortest_sync) return true;
      ones = cell(at_) ? ones + 1 : 0;
    }
    return false;
  }

  // It stays in place. A code that stands for nothing reads as 0.
  [[nodiscard]] Bytes bytes(std::size_t count) const {
    Bytes decoded(count);
    for (std::size_t nibble = 0; nibble < 2 * count; ++nibble) {
      unsigned code = 0;
      for (unsigned i = 0; i < 5; ++i) code = (code << 1U) | (cell(at_ + 5 * nibble + i) ? 1U : 0U);
      const unsigned bits = (std::ranges::find(gcr_codes, code) - gcr_codes.begin()) % 16;
      decoded[nibble / 2] = (decoded[nibble / 2] << 4U) | bits;
    }
    return decoded;
  }

 private:
  [[nodiscard]] bool cell(std::size_t at) const {
    return ((track_[at / 8 % track_.size()] << (at % 8)) & 0x80U) != 0;
  }

  ByteView track_;
  std::size_t at_ = 0;
};

void decode_track(ByteView cells, std::uint8_t track, Disk& disk) {
  const std::uint8_t sectors = Disk::sectors_on_1541(track);
  for (std::uint8_t sector = 0; sector < sectors; ++sector)
    disk.set_block({track, sector}, {}, NoHeader);
  for (TrackReader reader(cells); reader.find_sync();) {
    const Bytes header = reader.bytes(6);
    const Disk::Place place{header[3], header[2]};
    if (header[0] != header_mark || xor_of(header) != header_mark || place.track != track) continue;
    if (disk.read_error(place) == 0 || !reader.find_sync()) continue;
    const Bytes data = reader.bytes(Disk::block_size + 2);
    const unsigned sum_error = xor_of(data) == data_mark ? 0 : BadDataSum;
    disk.set_block(place, ByteView(data).subspan(1, Disk::block_size),
                   data[0] == data_mark ? sum_error : unsigned{NoData});
  }
}

}  // namespace

std::size_t gcr_track_size(unsigned track) {
  if (track <= 17) return 7692;
  if (track <= 24) return 7142;
  return track <= 30 ? 6666 : 6250;
}

GcrDisk encode_gcr(const Disk& disk) {
  // The DOS begins each track where the disk has turned to since it began the one before.
  constexpr std::size_t skew_percent = 37;
  GcrDisk surface = unformatted_disk();
  for (std::uint8_t number = 1; !disk.block({number, 0}).empty(); ++number) {
    const std::size_t size = gcr_track_size(number);
    const std::uint8_t sectors = Disk::sectors_on_1541(number);
    Bytes track;
    for (std::uint8_t sector = 0; sector < sectors; ++sector) {
      append_sector(track, disk, {number, sector});
      track.insert(track.end(), size / sectors - sector_size, gap_byte);
    }
    track.resize(size, gap_byte);
    std::rotate(track.begin(), track.end() - size * (number * skew_percent % 100) / 100,
                track.end());
    surface.half_tracks[2 * (number - 1)] = std::move(track);
  }
  return surface;
}

Disk decode_gcr(const GcrDisk& surface) {
  constexpr std::size_t blocks_on_42_tracks = 802;
  Disk disk(Bytes(blocks_on_42_tracks * (Disk::block_size + 1)));
  for (unsigned half = 0; half < GcrDisk::half_track_count; half += 2)
    decode_track(surface.half_tracks[half], half / 2 + 1, disk);
  return disk;
}

// The table of densities is not needed: a track's length gives its own.
GcrDisk parse_g64(ByteView bytes) {
  constexpr std::size_t track_count = 9;
  constexpr std::size_t offset_table = 12;
  // No head resolves cells that are half as long as the shortest that a 1541 writes.
  const std::size_t longest_track = 2 * gcr_track_size(1);
  if (bytes.size() < offset_table || bytes.size() < offset_table + 4 * bytes[track_count])
    fail("it ends inside its G64 header: it is cut short");
  GcrDisk surface = unformatted_disk();
  const unsigned count = std::min<unsigned>(bytes[track_count], GcrDisk::half_track_count);
  for (unsigned half = 0; half < count; ++half) {
    const std::size_t at = long_word_at(bytes, offset_table + 4 * half);
    if (at == 0) continue;
    if (at + 2 > bytes.size() || at + 2 + word_at(bytes, at) > bytes.size())
      fail("it ends before the end of track {}: it is cut short", half / 2 + 1);
    const ByteView cells = bytes.subspan(at + 2, word_at(bytes, at));
    if (cells.size() > longest_track)
      fail("track {} has {} bytes, more than a disk holds", half / 2 + 1, cells.size());
    if (!cells.empty()) surface.half_tracks[half].assign(cells.begin(), cells.end());
  }
  return surface;
}

}  // namespace latchtrace::c64
