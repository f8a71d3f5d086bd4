#pragma once

#include <memory>

#include "schemas/machine.hpp"

namespace latchtrace::codec {

// Each as parts that zstd should pack apart.
struct EncodedChunk {
  std::vector<Bytes> events;
  std::vector<Bytes> activity;
};

// Turns frames into the columns of chunks.
class Encoder {
 public:
  static std::unique_ptr<Encoder> create(const Machine& machine);
  virtual ~Encoder() = default;

  // `next_pc` is where the step after the frame's last begins; a wrong one only costs bytes.
  virtual void encode(const Frame& frame, Address next_pc) = 0;
  virtual EncodedChunk finish_chunk() = 0;
};

}  // namespace latchtrace::codec
