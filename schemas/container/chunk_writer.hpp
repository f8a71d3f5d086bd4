#pragma once

#include "schemas/codec/encoder.hpp"
#include "schemas/container/packing.hpp"
#include "schemas/files.hpp"

namespace latchtrace::container {

// Lays a trace out in its file, on the thread that calls it.
class ChunkWriter {
 public:
  ChunkWriter(OutputFile& file, const Machine& machine);

  // Ends the chunk before, if there is one.
  void begin_chunk(const std::optional<Keyframe>& keyframe);
  void add_frame(const Frame& frame, Address next_pc);
  void finish(const Header& header, const Stop& stop, std::uint64_t instructions);

 private:
  void end_chunk();
  Block write_keyframe(Bytes message);
  Block write_parts(std::span<const Bytes> parts);
  Block write_block(ByteView packed, std::size_t unpacked_size);

  OutputFile& file_;
  std::unique_ptr<codec::Encoder> encoder_;
  Packer packer_;
  std::vector<StoredChunk> chunks_;
  Cycle end_cycle_ = 0;
  Bytes last_keyframe_;
  Bytes stride_keyframe_;
};

}  // namespace latchtrace::container
