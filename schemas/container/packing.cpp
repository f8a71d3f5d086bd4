#include "schemas/container/packing.hpp"

#include <zstd.h>

#include "base/error.hpp"
#include "schemas/codec/columns.hpp"

namespace latchtrace::container {

namespace {

constexpr int column_level = 5;
constexpr int image_level = 3;
constexpr std::size_t smallest_own_block = 128;  // below it, new tables cost more than they save

template <class Context>
Context* allocated(Context* context) {
  if (context == nullptr) throw std::bad_alloc();
  return context;
}

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) fail("zstd: {}", ZSTD_getErrorName(result));
  return result;
}

}  // namespace

Packer::Packer() : context_(allocated(ZSTD_createCCtx()), ZSTD_freeCCtx) {}

void Packer::start(int level, std::size_t size) {
  if (size > max_block_size) fail("a block of {} bytes is more than a trace can hold", size);
  checked(ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_and_parameters));
  checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
  checked(ZSTD_CCtx_setPledgedSrcSize(context_.get(), size));
}

Bytes Packer::pack_parts(std::span<const Bytes> parts) {
  std::size_t size = 0;
  std::size_t bound = 0;
  for (const Bytes& part : parts) {
    size += part.size();
    bound += ZSTD_compressBound(part.size());
  }
  start(column_level, size);
  Bytes packed(bound);
  ZSTD_outBuffer out{packed.data(), packed.size(), 0};
  for (const Bytes& part : parts) {
    const ZSTD_EndDirective then = &part == &parts.back()              ? ZSTD_e_end
                                   : part.size() >= smallest_own_block ? ZSTD_e_flush
                                                                       : ZSTD_e_continue;
    ZSTD_inBuffer in{part.data(), part.size(), 0};
    checked(ZSTD_compressStream2(context_.get(), &out, &in, then));
  }
  packed.resize(out.pos);
  return packed;
}

Bytes Packer::pack_image(ByteView image, ByteView prefix) {
  start(image_level, image.size());
  if (!prefix.empty()) {
    // The same bytes lie a whole image back, which only the long-distance matcher is sure to find.
    const int window_log = std::max<int>(17, std::bit_width(prefix.size() + image.size()));
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, window_log));
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_enableLongDistanceMatching, 1));
    checked(ZSTD_CCtx_refPrefix(context_.get(), prefix.data(), prefix.size()));
  }
  Buffer<std::uint8_t> packed(ZSTD_compressBound(image.size()));
  packed.resize(checked(
      ZSTD_compress2(context_.get(), packed.data(), packed.size(), image.data(), image.size())));
  return {packed.begin(), packed.end()};
}

Bytes unpack(ByteView packed, std::size_t size, ByteView prefix) {
  if (ZSTD_getFrameContentSize(packed.data(), packed.size()) != size) {
    codec::malformed("a block is not of its stated size");
  }
  // Making one asks the CPU for its features, which takes longer than unpacking a small block.
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
      allocated(ZSTD_createDCtx()), ZSTD_freeDCtx);
  checked(ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_and_parameters));
  checked(ZSTD_DCtx_refPrefix(context.get(), prefix.data(), prefix.size()));
  Bytes bytes(size);
  const std::size_t result =
      ZSTD_decompressDCtx(context.get(), bytes.data(), size, packed.data(), packed.size());
  if (ZSTD_isError(result) != 0) codec::malformed(ZSTD_getErrorName(result));
  return bytes;
}

}  // namespace latchtrace::container
