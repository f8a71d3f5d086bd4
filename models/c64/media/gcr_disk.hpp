#pragma once

#include <array>

#include "models/c64/media/disk.hpp"

namespace latchtrace::c64 {

// A 1541's disk as its head finds it. A set bit is a flux change, and a track takes one turn.
struct GcrDisk {
  static constexpr unsigned half_track_count = 84;

  std::array<Bytes, half_track_count> half_tracks;  // from track 1 on; none is empty
};

// How many bytes one turn holds, at the density that the DOS uses on that track.
std::size_t gcr_track_size(unsigned track);

// As a 1541 formats it, with the faults that give the errors in its table.
GcrDisk encode_gcr(const Disk& disk);
// The blocks that the DOS could read, and its errors for the others.
Disk decode_gcr(const GcrDisk& surface);

GcrDisk parse_g64(ByteView bytes);

}  // namespace latchtrace::c64
