#pragma once

#include <memory>

#include "machines/machine.hpp"
#include "schemas/frame.hpp"

namespace latchtrace::codec {

// Each as parts that zstd should pack apart.
struct EncodedChunk {
  std::vector<Bytes> events;
  std::vector<Bytes> activity;
};

// Turns frames into the columns of chunks.
class Encoder {
 public:
  // Both give the same bytes.
  enum class Vectors : std::uint8_t { Widest, Narrow };

  static std::unique_ptr<Encoder> create(const Machine& machine, Vectors vectors = Vectors::Widest);
  virtual ~Encoder() = default;

  // Gives the number of its instructions. `next_pc` is where the step after the frame's last
  // begins; a wrong one only costs bytes.
  virtual std::size_t encode(const Frame& frame, Address next_pc) = 0;
  virtual EncodedChunk finish_chunk() = 0;
};

}  // namespace latchtrace::codec
