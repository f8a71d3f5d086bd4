#pragma once

#include <memory>

#include "machines/machine.hpp"
#include "schemas/frame.hpp"

namespace latchtrace::codec {

// Turns a chunk's columns back into frames.
class Decoder {
 public:
  static std::unique_ptr<Decoder> create(const Machine& machine);
  virtual ~Decoder() = default;

  // `columns` must stay in place until the next chunk begins.
  virtual void begin_chunk(ByteView columns) = 0;
  // Fills all but the frame's number and first instruction; gives its count of instructions.
  virtual std::size_t decode(Frame& frame) = 0;
};

}  // namespace latchtrace::codec
