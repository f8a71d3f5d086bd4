#include "schemas/container/block_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.hpp"
#include "base/files.hpp"
#include "schemas/codec/columns.hpp"
#include "schemas/container/messages.hpp"
#include "schemas/container/packing.hpp"

namespace latchtrace::container {

namespace {

constexpr std::size_t blocks_per_chunk = 4;

[[noreturn]] void fail_to_read() {
  fail("cannot read: {}", std::generic_category().message(errno));
}

}  // namespace

BlockFile::BlockFile(const std::filesystem::path& path)
    : file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  struct stat status {};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail_to_read();
  if (!S_ISREG(status.st_mode)) fail("a trace must be a regular file, not a folder or a pipe");
  size_ = status.st_size;
  version_ = read_version();
  const Placed contents = find_contents();
  contents_ = contents_from(read_unpacked(contents, {}));
  place_blocks(contents.offset);
  Buffer<std::uint8_t> scratch;
  for (const Placed& placed : blocks_) read_checked(placed, scratch);
}

Bytes BlockFile::read(std::size_t chunk, Part part, ByteView prefix) const {
  const Placed& placed = blocks_.at(chunk * blocks_per_chunk + static_cast<std::size_t>(part));
  return placed.block.size == 0 ? Bytes() : read_unpacked(placed, prefix);
}

void BlockFile::read_at(std::uint64_t offset, void* into, std::size_t size) const {
  const ssize_t got = pread(fileno(file_.get()), into, size, static_cast<off_t>(offset));
  if (got < 0) fail_to_read();
  if (static_cast<std::size_t>(got) != size) fail("the trace is cut short");
}

std::uint32_t BlockFile::read_version() const {
  if (size_ == 0) fail("the file is empty, not a trace");
  Preamble preamble;
  read_at(0, &preamble, std::min<std::uint64_t>(size_, sizeof preamble));
  if (preamble.magic != opening_magic) {
    fail(
        "this is not a trace, or its start is damaged; `latchtrace record` makes one of a program");
  }
  if (size_ < sizeof(Preamble) + sizeof(Footer)) fail("the trace is cut short");
  if (preamble.version < first_format_version || preamble.version > format_version) {
    fail(
        "the trace is of format version {} and this release reads up to version {}: it is "
        "damaged, or needs a newer latchtrace",
        preamble.version, format_version);
  }
  return preamble.version;
}

BlockFile::Placed BlockFile::find_contents() const {
  Footer footer;
  const std::uint64_t end = size_ - sizeof footer;
  read_at(end, &footer, sizeof footer);
  if (footer.magic != closing_magic)
    fail("the trace has no proper end: it is cut short or damaged");
  if (footer.contents.size > end - sizeof(Preamble))
    fail("the trace is damaged: its index is longer than the file");
  return {end - footer.contents.size, footer.contents};
}

void BlockFile::place_blocks(std::uint64_t end) {
  std::uint64_t offset = sizeof(Preamble);
  for (const StoredChunk& chunk : contents_.chunks) {
    const bool has_outputs =
        version_ > first_format_version && contents_.chunks[0].outputs.size != 0;
    if ((chunk.outputs.size != 0) != has_outputs)
      codec::malformed("a chunk's outputs are out of place");
    for (const Block& block : {chunk.keyframe, chunk.events, chunk.activity, chunk.outputs}) {
      blocks_.push_back({offset, block});
      offset += block.size;
    }
  }
  if (offset != end) {
    fail("the trace is damaged: its chunks should end at byte {}, but end at byte {}", offset, end);
  }
}

void BlockFile::read_checked(const Placed& placed, Buffer<std::uint8_t>& into) const {
  const Block& block = placed.block;
  if (block.size == 0) return;
  if (std::max(block.size, block.unpacked_size) > max_block_size) {
    fail("the trace is damaged: the block at byte {} claims more than the limit of {} MB",
         placed.offset, max_block_size >> 20U);
  }
  into.resize(block.size);
  read_at(placed.offset, into.data(), into.size());
  if (hash_of(into) != block.checksum) {
    fail("the trace is damaged: the checksum of bytes {} to {} does not hold", placed.offset,
         placed.offset + block.size - 1);
  }
}

Bytes BlockFile::read_unpacked(const Placed& placed, ByteView prefix) const {
  Buffer<std::uint8_t> packed;
  read_checked(placed, packed);
  return unpack(packed, placed.block.unpacked_size, prefix);
}

}  // namespace latchtrace::container
