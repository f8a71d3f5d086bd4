#pragma once

#include <functional>
#include <memory>

#include "base/files.hpp"
#include "schemas/frame.hpp"
#include "schemas/header.hpp"
#include "schemas/outputs.hpp"

namespace latchtrace {

// Writes a .ltr file. Frames are encoded on a thread of the writer's own; its failures surface in a
// later call. The caller commits `file` after finish().
class TraceWriter {
 public:
  TraceWriter(OutputFile& file, const Machine& machine);
  ~TraceWriter();

  // Whether no other is open, so that its thread may have a core to itself.
  [[nodiscard]] static bool is_alone();

  // Whether the next frame begins a chunk. If so, a model's recording gives it a keyframe first.
  [[nodiscard]] bool at_chunk_start() const;
  void add_keyframe(Keyframe keyframe);

  // Takes the frame's content, and leaves spent buffers in its place for the caller to fill again.
  // Frames and instructions are numbered in the order in which they come. Every frame has outputs,
  // or none has. With `paint`, the writer's thread works out their picture.
  void add_frame(Frame& frame, std::optional<FrameOutputs> outputs = std::nullopt,
                 std::function<std::uint64_t()> paint = {});

  void finish(const Header& header, const Stop& stop);

 private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace latchtrace
