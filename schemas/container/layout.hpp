#pragma once

// A .ltr file is a preamble, each chunk's blocks, the Contents block, and a footer.

#include <array>
#include <bit>
#include <optional>

#include "schemas/header.hpp"

namespace latchtrace::container {

static_assert(std::endian::native == std::endian::little, "the structs below are the file's bytes");

inline constexpr std::uint32_t format_version = 2;
inline constexpr std::uint32_t first_format_version = 1;  // it has no outputs and no loans

// The first byte is not ASCII and the line ends are mixed, so that a transfer as text shows.
using Magic = std::array<std::uint8_t, 8>;
inline constexpr Magic opening_magic{0x89, 'L', 'T', 'R', '\r', '\n', 0x1a, '\n'};
inline constexpr Magic closing_magic{'L', 'T', 'R', '-', 'E', 'N', 'D', '\n'};

struct Preamble {
  Magic magic = opening_magic;
  std::uint32_t version = format_version;
};

struct Block {
  std::uint32_t size = 0;
  std::uint32_t unpacked_size = 0;
  std::uint64_t checksum = 0;
};

struct Footer {
  Block contents;
  Magic magic = closing_magic;
};

template <class T>
ByteView bytes_of(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
}

inline constexpr std::uint32_t max_block_size = 64U << 20U;  // packed or unpacked
inline constexpr std::uint32_t max_chunk_frames = 256;

struct StoredChunk {
  std::uint32_t frames = 0;
  std::uint64_t first_instruction = 0;
  Cycle first_cycle = 0;
  Block keyframe;
  Block events;
  Block activity;
  Block outputs;
};

struct Contents {
  Header header;
  Stop stop;
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
  std::vector<StoredChunk> chunks;
};

// A keyframe is packed with an earlier one as zstd's prefix: mostly the one before, but at each
// stride the one a stride before, which keeps the chain back to the first one short.
inline constexpr std::size_t keyframe_stride = 32;
constexpr std::size_t keyframe_base(std::size_t chunk) {
  return chunk - (chunk % keyframe_stride == 0 ? keyframe_stride : 1);
}

}  // namespace latchtrace::container
