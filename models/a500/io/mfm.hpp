#pragma once

#include "base/basics.hpp"

namespace latchtrace::a500 {

inline constexpr std::size_t sector_size = 512;
inline constexpr std::size_t sectors_per_track = 11;
inline constexpr std::size_t track_data_size = sector_size * sectors_per_track;
// What passes the head in one turn.
inline constexpr std::size_t mfm_track_size = 12668;

// Lays a track's sectors out as trackdisk.device writes them.
Bytes encode_track(unsigned track, ByteView sectors);

}  // namespace latchtrace::a500
