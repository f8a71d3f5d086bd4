#include "schemas/container/chunk_writer.hpp"

#include "schemas/container/messages.hpp"

namespace latchtrace::container {

ChunkWriter::ChunkWriter(OutputFile& file, const Machine& machine)
    : file_(file), encoder_(codec::Encoder::create(machine)) {
  file_.write(bytes_of(Preamble{}));
}

void ChunkWriter::begin_chunk(const std::optional<Keyframe>& keyframe) {
  end_chunk();
  chunks_.push_back({.first_cycle = end_cycle_});
  chunks_.back().keyframe = write_keyframe(keyframe ? to_message(*keyframe) : Bytes());
}

void ChunkWriter::add_frame(const Frame& frame, Address next_pc) {
  StoredChunk& chunk = chunks_.back();
  if (chunk.frames++ == 0) chunk.first_instruction = frame.first_instruction;
  encoder_->encode(frame, next_pc);
  end_cycle_ = frame.cycle_of(frame.end_offset);
}

void ChunkWriter::finish(const Header& header, const Stop& stop, std::uint64_t instructions) {
  end_chunk();
  const auto cycles = static_cast<std::uint64_t>(std::max<Cycle>(end_cycle_, 0));
  const Bytes message =
      to_message(Contents{header, stop, instructions, cycles, std::move(chunks_)});
  file_.write(bytes_of(Footer{write_block(packer_.pack_image(message), message.size())}));
}

void ChunkWriter::end_chunk() {
  if (chunks_.empty()) return;
  const codec::EncodedChunk encoded = encoder_->finish_chunk();
  chunks_.back().events = write_parts(encoded.events);
  chunks_.back().activity = write_parts(encoded.activity);
}

// An empty message stands for no keyframe.
Block ChunkWriter::write_keyframe(Bytes message) {
  const bool at_stride = (chunks_.size() - 1) % keyframe_stride == 0;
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
