#pragma once

#include <memory>

#include "schemas/container/layout.hpp"

struct ZSTD_CCtx_s;

namespace latchtrace::container {

class Packer {
 public:
  Packer();

  // One zstd frame, in which each sizeable part has entropy tables of its own.
  Bytes pack_parts(std::span<const Bytes> parts);
  // Quickly, for large and mostly unchanged or empty data.
  Bytes pack_image(ByteView image, ByteView prefix = {});

 private:
  void start(int level, std::size_t size);

  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
};

// Never makes more than `size` bytes, and throws unless it makes exactly that many.
Bytes unpack(ByteView packed, std::size_t size, ByteView prefix = {});

}  // namespace latchtrace::container
