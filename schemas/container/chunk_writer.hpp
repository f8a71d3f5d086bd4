#pragma once

#include <future>

#include "base/files.hpp"
#include "schemas/codec/encoder.hpp"
#include "schemas/container/packing.hpp"
#include "schemas/outputs.hpp"

namespace latchtrace::container {

// Lays a trace out in its file. Packing a chunk takes as long as encoding dozens of frames, so it
// goes on in the background; a failure there surfaces as the next chunk ends.
class ChunkWriter {
 public:
  ChunkWriter(OutputFile& file, const Machine& machine);

  // Ends the chunk before, if there is one.
  void begin_chunk(std::optional<Keyframe> keyframe);
  void add_frame(const Frame& frame, Address next_pc);
  void add_outputs(FrameOutputs outputs) { open_outputs_.push_back(std::move(outputs)); }
  void finish(const Header& header, const Stop& stop);

 private:
  void end_chunk();
  void write_chunk(StoredChunk chunk, std::optional<Keyframe> keyframe,
                   const codec::EncodedChunk& encoded, const std::vector<FrameOutputs>& outputs);
  Block write_keyframe(Bytes message);
  Block write_parts(std::span<const Bytes> parts);
  Block write_block(ByteView packed, std::size_t unpacked_size);

  std::unique_ptr<codec::Encoder> encoder_;
  StoredChunk open_chunk_;
  std::optional<Keyframe> open_keyframe_;
  std::vector<FrameOutputs> open_outputs_;
  std::uint64_t instructions_ = 0;
  Cycle end_cycle_ = 0;

  // These are the background's while `writing_` is valid.
  OutputFile& file_;
  Packer packer_;
  std::vector<StoredChunk> chunks_;
  Bytes last_keyframe_;
  Bytes stride_keyframe_;
  std::future<void> writing_;
};

}  // namespace latchtrace::container
