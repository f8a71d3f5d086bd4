#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "models/canvas.hpp"
#include "models/lender.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Those of `input`, which is in order of frames, that take effect in `frame`.
std::span<const InputEvent> input_due(std::span<const InputEvent> input, std::uint64_t frame);

// All that a run needs to go on from a point.
struct MachineSnapshot {
  std::uint64_t frame = 0;
  Cycle cycle = 0;  // on the trace's clock: when the step before had ended
  Keyframe keyframe;
  // What the beam had painted by then, if the run was drawing.
  std::shared_ptr<const Canvas> canvas;
};

// A model driven frame by frame, for a recording and for its replay alike. It is given its input
// and its loans when they are due, and its clock is read so that the program's entry is cycle 0.
class Run {
 public:
  Run(std::unique_ptr<Model> model, std::vector<InputEvent> input);
  // With the header's input and loans.
  Run(std::unique_ptr<Model> model, const Header& header);

  // To the end of the frame at most.
  Halt advance(RunLimits limits = {});
  // What has happened since the last call. If the frame has ended, the next one begins.
  void take_frame(Frame& out);

  // Straight after take_frame(). A run that is restored is at the start of a frame.
  Keyframe keyframe();
  MachineSnapshot snapshot();
  void restore(const Keyframe& keyframe, const Chunk& chunk);
  void restore(const MachineSnapshot& snapshot);

  // If the program was entered in mid-frame, all of that frame is black: where the beam then is
  // depends on how long the program took to load.
  void draw(Drawing drawing);
  // Of the frame that was last taken. It must have ended, and been drawn from its start.
  [[nodiscard]] std::uint64_t picture_digest() { return canvas().digest_of(taken_end_); }
  // For a run that draws only digests and takes no snapshot. From then on nothing is painted until
  // what picture_digest_later() gives is called: on any one thread, in order, and while the run
  // lasts.
  void paint_later();
  std::function<std::uint64_t()> picture_digest_later();
  void show_picture(Picture& picture) { canvas().show(taken_end_, picture); }
  [[nodiscard]] const std::vector<SoundChange>& sound() { return model_->log().closed_sound(); }

  // After Model::stop_cpu(). As Model::make_store(), on the trace's clock.
  bool make_store(Cycle at, Access write) { return model_->make_store(at + entry_, write); }
  // Lets the frame end without the CPU, and takes it.
  void idle_through_frame();
  // For a run that ends in mid-frame: stops the CPU and takes frames up to the next whole one,
  // whose picture stands for the last frame's.
  void idle_through_whole_frame();

  [[nodiscard]] Model& model() { return *model_; }
  [[nodiscard]] std::uint64_t frame() const { return frame_; }
  [[nodiscard]] bool at_frame_start() const { return phase_ == Phase::FrameStart; }
  [[nodiscard]] Cycle since_entry(Cycle on_model_clock) const { return on_model_clock - entry_; }
  [[nodiscard]] Cycle now() const { return since_entry(model_->now()); }
  // Of the frame that is being run.
  [[nodiscard]] Cycle frame_origin() { return since_entry(model_->log().frame().timing.origin); }

 private:
  enum class Phase : std::uint8_t { FrameStart, InFrame, FrameEnd };

  Canvas& canvas();
  void restore(const Keyframe& keyframe, std::uint64_t frame, Cycle cycle);

  std::unique_ptr<Lender> lender_;  // null without loans
  std::shared_ptr<Backlog> backlog_;
  std::unique_ptr<Model> model_;
  std::vector<InputEvent> input_;
  Cycle entry_;
  std::uint64_t frame_ = 0;
  Phase phase_ = Phase::FrameStart;
  Cycle taken_end_ = 0;  // on the model's clock
  Frame idled_;
};

}  // namespace latchtrace
