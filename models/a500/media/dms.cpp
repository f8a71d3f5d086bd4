#include "models/a500/media/dms.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "models/a500/media/disk_layout.hpp"
#include "models/a500/media/dms_unpacker.hpp"

namespace latchtrace::a500 {
namespace {

namespace archive_header {
enum : std::size_t { Flags = 10, Size = 56 };
enum Flag : unsigned { Encrypted = 2, HighDensity = 16 };
}  // namespace archive_header
namespace track_header {
enum : std::size_t {
  Number = 2,
  PackedSize = 6,
  MiddleSize = 8,
  FullSize = 10,
  Flags = 12,
  Method = 13,
  Sum = 14,
  DataCrc = 16,
  Size = 20
};
}
// Banners and descriptions come on top of a disk's 84.
constexpr unsigned most_dms_tracks = 256;

unsigned dms_word(ByteView bytes, std::size_t at) { return (bytes[at] << 8U) | bytes[at + 1]; }

// CRC-16/ARC.
unsigned dms_crc(ByteView bytes) {
  unsigned crc = 0;
  for (const std::uint8_t byte : bytes) {
    crc ^= byte;
    for (unsigned bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0xa001U);
  }
  return crc;
}

bool ends_with_its_crc(ByteView header) {
  return dms_crc(header.first(header.size() - 2)) == dms_word(header, header.size() - 2);
}

ByteView take_from(ByteView& rest, std::size_t size) {
  if (size > rest.size()) fail("the file is cut short");
  return std::exchange(rest, rest.subspan(size)).first(size);
}

void check_archive_header(ByteView header) {
  if (!ends_with_its_crc(header.subspan(4))) fail("the archive's header has a wrong checksum");
  const unsigned flags = dms_word(header, archive_header::Flags);
  if ((flags & archive_header::Encrypted) != 0)
    fail("the archive has a password; unpack it to an ADF");
  if ((flags & archive_header::HighDensity) != 0)
    fail("a high-density floppy, which an Amiga 500 cannot read");
}

Bytes unpack_track(DmsUnpacker& unpacker, ByteView header, ByteView packed) try {
  if (dms_crc(packed) != dms_word(header, track_header::DataCrc)) fail("its checksum is wrong");
  Bytes sectors = unpacker.unpack({.bytes = packed,
                                   .method = header[track_header::Method],
                                   .flags = header[track_header::Flags],
                                   .middle_size = dms_word(header, track_header::MiddleSize),
                                   .size = dms_word(header, track_header::FullSize)});
  const auto sum = static_cast<std::uint16_t>(std::accumulate(sectors.begin(), sectors.end(), 0U));
  if (sum != dms_word(header, track_header::Sum)) fail("it unpacks to a wrong checksum");
  return sectors;
} catch (const Error& error) {
  fail("cylinder {}: {}", dms_word(header, track_header::Number), error.what());
}

}  // namespace

bool is_dms(ByteView bytes) { return as_text(bytes).starts_with("DMS!"); }

// An archive may leave cylinders out, which are then blank, and may end in text.
Bytes unpack_dms(ByteView bytes, std::string_view file) try {
  check_archive_header(take_from(bytes, archive_header::Size));
  Bytes image;
  DmsUnpacker unpacker;
  for (unsigned count = 0; as_text(bytes).starts_with("TR"); ++count) {
    if (count == most_dms_tracks) fail("it has more than {} tracks", most_dms_tracks);
    const ByteView header = take_from(bytes, track_header::Size);
    if (!ends_with_its_crc(header)) fail("a track's header has a wrong checksum");
    const ByteView packed = take_from(bytes, dms_word(header, track_header::PackedSize));
    const std::size_t at = dms_word(header, track_header::Number) * disk::cylinder_size;
    if (at >= disk::largest_size || dms_word(header, track_header::FullSize) != disk::cylinder_size)
      continue;
    image.resize(std::max({image.size(), disk::standard_size, at + disk::cylinder_size}));
    std::ranges::copy(unpack_track(unpacker, header, packed), &image[at]);
  }
  if (image.empty()) fail("the archive holds no cylinder of a double-density floppy");
  return image;
} catch (const Error& error) {
  fail("{}: {}", file, error.what());
}

}  // namespace latchtrace::a500
