#pragma once

#include "importer/steps/observation.hpp"
#include "schemas/trace_writer.hpp"

namespace latchtrace::logs {

// Sorts steps into frames, and writes those. Times count from the trace's first step and never go
// back.
class FrameBuilder {
 public:
  // Frames in which a log shows nothing cost time however short the log is: 5 hours of them.
  static constexpr std::uint64_t max_empty_frames = 1U << 20U;

  FrameBuilder(OutputFile& file, const Machine& machine);

  // Clocks from the top of a frame.
  [[nodiscard]] Cycle offset_of(Beam beam) const;
  [[nodiscard]] std::uint32_t frame_length() const;

  // The state from now on: before the next step, and so after the last.
  void set_registers(const RegisterRow& row) { registers_ = row; }

  // Either the caller says where frames begin and end...
  void begin_frame(FrameTiming timing, Cycle end);
  // ...or it says what time it is, and they are the machine's. With neither, they are batches.
  void advance_to(Cycle now, std::optional<Beam> beam);

  void add_step(StepKind kind, Cycle at, Address pc, std::uint32_t code, std::uint32_t stall = 0);
  // To the last step. One that has too many loses the rest.
  void add_access(AccessKind kind, Width width, Space space, Address address, std::uint16_t value,
                  Cycle at);
  // For rows of its tables.
  [[nodiscard]] Frame& frame() { return frame_; }
  [[nodiscard]] std::uint32_t offset_of(Cycle at) const;
  [[nodiscard]] std::uint32_t nearest_offset(Cycle at) const;
  [[nodiscard]] std::uint64_t frame_number() const { return frame_number_; }

  // Before the first frame. One that is then given no picture has the digest 0.
  void keep_pictures() { outputs_.emplace(); }
  void set_picture(std::uint64_t digest) { outputs_ = {digest}; }

  void finish(const Header& header, const Stop& stop, Cycle end);

 private:
  void append_registers();
  void write_frame();
  void begin_machine_frame(Cycle origin, Cycle now);

  const Machine& machine_;
  TraceWriter writer_;
  Frame frame_;
  RegisterRow registers_;
  FrameTiming timing_;
  Cycle end_ = 0;
  bool begun_ = false;
  std::uint64_t frame_number_ = 0;
  std::uint64_t empty_frames_ = 0;
  std::optional<FrameOutputs> outputs_;
};

}  // namespace latchtrace::logs
