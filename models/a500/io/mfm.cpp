#include "models/a500/io/mfm.hpp"

#include <array>

namespace latchtrace::a500 {
namespace {

constexpr std::uint8_t data_bits = 0x55;
constexpr std::size_t mfm_sector_size = 1088;
constexpr std::size_t sync_offset = 4;
constexpr std::array<std::uint8_t, 4> sync_marks{0x44, 0x89, 0x44, 0x89};
constexpr std::size_t label_size = 16;
constexpr std::uint8_t amiga_format = 0xff;

using Checksum = std::array<std::uint8_t, 4>;

// A field is written as its odd bits and then its even bits. Returns the exclusive or of its longs.
Checksum append_field(Bytes& mfm, ByteView field) {
  Checksum checksum{};
  for (const unsigned shift : {1U, 0U}) {
    for (std::size_t i = 0; i < field.size(); ++i) {
      mfm.push_back((field[i] >> shift) & data_bits);
      checksum[i % checksum.size()] ^= mfm.back();
    }
  }
  return checksum;
}

void append_sector(Bytes& mfm, std::uint8_t track, std::uint8_t sector, ByteView data) {
  const std::uint8_t until_gap = sectors_per_track - sector;
  mfm.resize(mfm.size() + sync_offset + sync_marks.size());
  const Checksum header = append_field(mfm, std::array{amiga_format, track, sector, until_gap});
  append_field(mfm, std::array<std::uint8_t, label_size>{});
  append_field(mfm, header);
  Bytes body;
  append_field(mfm, append_field(body, data));
  mfm.insert(mfm.end(), body.begin(), body.end());
}

// A clock bit is set only between two clear data bits.
void add_clock_bits(Bytes& mfm) {
  unsigned previous = mfm.back();
  for (std::uint8_t& byte : mfm) {
    const unsigned neighbours = (byte << 1U) | (byte >> 1U) | (previous << 7U);
    byte |= ~neighbours & ~unsigned{data_bits};
    previous = byte;
  }
}

}  // namespace

Bytes encode_track(unsigned track, ByteView sectors) {
  Bytes mfm;
  for (std::size_t sector = 0; sector < sectors_per_track; ++sector) {
    append_sector(mfm, track, sector, sectors.subspan(sector * sector_size, sector_size));
  }
  mfm.resize(mfm_track_size);
  add_clock_bits(mfm);
  for (std::size_t sector = 0; sector < sectors_per_track; ++sector) {
    std::copy(sync_marks.begin(), sync_marks.end(), &mfm[sector * mfm_sector_size + sync_offset]);
  }
  return mfm;
}

}  // namespace latchtrace::a500
