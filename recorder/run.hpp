#pragma once

#include <memory>
#include <vector>

#include "models/model.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Those of `input`, which is in order of frames, that take effect in `frame`.
std::span<const InputEvent> input_due(std::span<const InputEvent> input, std::uint64_t frame);

// A model driven frame by frame, for a recording and for its replay alike. It is given its input
// when that is due, and its clock is read so that the program's entry is cycle 0.
class Run {
 public:
  Run(std::unique_ptr<Model> model, std::vector<InputEvent> input);

  // To the end of the frame at most.
  Halt advance(RunLimits limits = {});
  // What has happened since the last call. If the frame has ended, the next one begins.
  void take_frame(Frame& out);

  // Both only at the start of a frame.
  Keyframe keyframe();
  void restore(const Keyframe& keyframe, const Chunk& chunk);

  [[nodiscard]] Model& model() { return *model_; }
  [[nodiscard]] std::uint64_t frame() const { return frame_; }
  [[nodiscard]] bool at_frame_start() const { return phase_ == Phase::FrameStart; }
  [[nodiscard]] Cycle since_entry(Cycle on_model_clock) const { return on_model_clock - entry_; }

 private:
  enum class Phase : std::uint8_t { FrameStart, InFrame, FrameEnd };

  std::unique_ptr<Model> model_;
  std::vector<InputEvent> input_;
  Cycle entry_;
  std::uint64_t frame_ = 0;
  Phase phase_ = Phase::FrameStart;
};

}  // namespace latchtrace
