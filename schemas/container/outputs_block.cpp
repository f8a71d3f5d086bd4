#include "schemas/container/outputs_block.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "schemas/codec/columns.hpp"
#include "schemas/container/layout.hpp"

namespace latchtrace::container {

namespace {

enum OutputsColumn : std::uint8_t { Pictures, Digests, Counts, Offsets, Streams, Values, Columns };

std::array<ByteView, Columns> split_outputs(ByteView block) {
  std::array<std::uint64_t, Columns> sizes{};
  for (std::uint64_t& size : sizes) size = codec::take_varint(block);
  std::array<ByteView, Columns> columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (sizes[i] > block.size()) codec::malformed("a column of outputs ends early");
    columns[i] = block.first(sizes[i]);
    block = block.subspan(sizes[i]);
  }
  if (!block.empty()) codec::malformed("bytes follow the outputs");
  return columns;
}

std::uint64_t take_picture(std::array<ByteView, Columns>& columns,
                           std::span<const FrameOutputs> earlier) {
  const std::uint64_t back = codec::take_varint(columns[Pictures]);
  if (back > earlier.size()) codec::malformed("a picture repeats one before its chunk");
  if (back != 0) return earlier[earlier.size() - back].picture;
  std::uint64_t digest = 0;
  if (columns[Digests].size() < sizeof digest) codec::malformed("a picture has no digest");
  std::memcpy(&digest, columns[Digests].data(), sizeof digest);
  columns[Digests] = columns[Digests].subspan(sizeof digest);
  return digest;
}

std::vector<SoundChange> take_sound(std::array<ByteView, Columns>& columns) {
  const std::uint64_t count = codec::take_varint(columns[Counts]);
  if (count > std::min(columns[Values].size(), Frame::max_table_rows))
    codec::malformed("a bad count of sound changes");
  std::vector<SoundChange> sound(count);
  SoundChange last{};
  for (SoundChange& change : sound) {
    const std::uint64_t later = codec::take_varint(columns[Offsets]);
    if (later > UINT32_MAX - last.offset) codec::malformed("a sound change lies past any frame");
    last.offset += later;
    last.address += static_cast<Address>(codec::unzigzag(codec::take_varint(columns[Streams])));
    last.value = codec::take_varint(columns[Values]);
    change = last;
  }
  return sound;
}

}  // namespace

std::vector<Bytes> outputs_to_parts(std::span<const FrameOutputs> frames) {
  std::array<Bytes, Columns> columns;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const FrameOutputs& frame = frames[i];
    std::size_t back = 1;
    while (back <= i && frames[i - back].picture != frame.picture) ++back;
    codec::append_varint(columns[Pictures], back <= i ? back : 0);
    if (back > i) std::ranges::copy(bytes_of(frame.picture), std::back_inserter(columns[Digests]));

    codec::append_varint(columns[Counts], frame.sound.size());
    SoundChange last{};
    for (const SoundChange& change : frame.sound) {
      codec::append_varint(columns[Offsets], change.offset - last.offset);
      codec::append_varint(columns[Streams],
                           codec::zigzag(static_cast<std::int32_t>(change.address - last.address)));
      codec::append_varint(columns[Values], change.value);
      last = change;
    }
  }
  std::vector<Bytes> parts(1);
  for (Bytes& column : columns) {
    codec::append_varint(parts.front(), column.size());
    parts.push_back(std::move(column));
  }
  return parts;
}

std::vector<FrameOutputs> outputs_from(ByteView block, std::size_t frames) {
  std::array<ByteView, Columns> columns = split_outputs(block);
  std::vector<FrameOutputs> outputs;
  while (outputs.size() < frames) {
    const std::uint64_t picture = take_picture(columns, outputs);
    outputs.push_back({picture, take_sound(columns)});
  }
  if (!std::ranges::all_of(columns, &ByteView::empty))
    codec::malformed("there are outputs for more frames than the chunk has");
  return outputs;
}

}  // namespace latchtrace::container
