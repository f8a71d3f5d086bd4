#include "schemas/container/chunk_writer.hpp"

#include "schemas/container/messages.hpp"
#include "schemas/container/outputs_block.hpp"

namespace latchtrace::container {

ChunkWriter::ChunkWriter(OutputFile& file, const Machine& machine)
    : encoder_(codec::Encoder::create(machine)), file_(file) {
  file_.write(bytes_of(Preamble{}));
}

void ChunkWriter::begin_chunk(std::optional<Keyframe> keyframe) {
  end_chunk();
  open_chunk_ = {.first_instruction = instructions_, .first_cycle = end_cycle_};
  open_keyframe_ = std::move(keyframe);
}

void ChunkWriter::add_frame(const Frame& frame, Address next_pc) {
  ++open_chunk_.frames;
  instructions_ += encoder_->encode(frame, next_pc);
  end_cycle_ = frame.cycle_of(frame.end_offset);
}

void ChunkWriter::finish(const Header& header, const Stop& stop) {
  end_chunk();
  if (writing_.valid()) writing_.get();
  const auto cycles = static_cast<std::uint64_t>(std::max<Cycle>(end_cycle_, 0));
  const Bytes message =
      to_message(Contents{header, stop, instructions_, cycles, std::move(chunks_)});
  file_.write(bytes_of(Footer{write_block(packer_.pack_image(message), message.size())}));
}

void ChunkWriter::end_chunk() {
  if (open_chunk_.frames == 0) return;
  codec::EncodedChunk encoded = encoder_->finish_chunk();
  if (writing_.valid()) writing_.get();
  writing_ =
      std::async(std::launch::async, &ChunkWriter::write_chunk, this, open_chunk_,
                 std::move(open_keyframe_), std::move(encoded), std::exchange(open_outputs_, {}));
}

void ChunkWriter::write_chunk(StoredChunk chunk, std::optional<Keyframe> keyframe,
                              const codec::EncodedChunk& encoded,
                              const std::vector<FrameOutputs>& outputs) {
  Bytes message = keyframe ? to_message(*keyframe) : Bytes();
  keyframe.reset();
  chunk.keyframe = write_keyframe(std::move(message));
  chunk.events = write_parts(encoded.events);
  chunk.activity = write_parts(encoded.activity);
  if (!outputs.empty()) chunk.outputs = write_parts(outputs_to_parts(outputs));
  chunks_.push_back(chunk);
}

// An empty message stands for no keyframe.
Block ChunkWriter::write_keyframe(Bytes message) {
  const bool at_stride = chunks_.size() % keyframe_stride == 0;
  const Bytes& base = at_stride ? stride_keyframe_ : last_keyframe_;
  const Block block =
      message.empty() ? Block{} : write_block(packer_.pack_image(message, base), message.size());
  if (at_stride) stride_keyframe_ = message;
  last_keyframe_ = std::move(message);
  return block;
}

Block ChunkWriter::write_parts(std::span<const Bytes> parts) {
  std::size_t size = 0;
  for (const Bytes& part : parts) size += part.size();
  return write_block(packer_.pack_parts(parts), size);
}

Block ChunkWriter::write_block(ByteView packed, std::size_t unpacked_size) {
  file_.write(packed);
  return {static_cast<std::uint32_t>(packed.size()), static_cast<std::uint32_t>(unpacked_size),
          hash_of(packed)};
}

}  // namespace latchtrace::container
