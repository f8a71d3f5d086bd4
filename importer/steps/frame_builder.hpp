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

  // Each `state` is that before the next step, and so after the last.

  // Either the caller says where frames begin and end...
  void begin_frame(FrameTiming timing, Cycle end, const RegisterRow& state);
  // ...or it says what time it is, and they are the machine's. With neither, they are batches.
  void advance_to(Cycle now, const std::optional<Beam>& beam, const RegisterRow& state);

  void add_step(StepKind kind, Cycle at, Address pc, std::uint32_t code, const RegisterRow& state,
                std::uint32_t stall = 0);
  // To the last step. One that has too many loses the rest.
  void add_access(AccessKind kind, Width width, Space space, Address address, std::uint16_t value,
                  Cycle at);
  // Of the frame's last step, if it has any.
  [[nodiscard]] std::optional<std::uint32_t> last_offset() const;
  // Only for rows of its tables.
  [[nodiscard]] Frame& frame() { return frame_; }
  [[nodiscard]] std::uint32_t offset_of(Cycle at) const;
  [[nodiscard]] std::uint32_t nearest_offset(Cycle at) const;
  [[nodiscard]] std::uint64_t frame_number() const { return frame_number_; }

  // Before the first frame. One that is then given no picture has the digest 0.
  void keep_pictures() { outputs_.emplace(); }
  void set_picture(std::uint64_t digest) { outputs_ = {digest}; }

  void finish(const Header& header, const Stop& stop, Cycle end, const RegisterRow& state);

 private:
  void open_frame();
  void append_registers(const RegisterRow& state);
  void write_frame(const RegisterRow& state);
  void find_frame(Cycle now, const std::optional<Beam>& beam, const RegisterRow& state);
  void begin_machine_frame(Cycle origin, Cycle now, const RegisterRow& state);
  void make_room(const RegisterRow& state);

  const Machine& machine_;
  TraceWriter writer_;
  std::size_t register_count_;
  Frame frame_;  // its buffers have room for any frame, and are filled up to these
  Step* step_ = nullptr;
  std::uint32_t* registers_ = nullptr;
  std::size_t accesses_ = 0;
  const Step* last_room_ = nullptr;  // for a step

  FrameTiming timing_;
  Cycle end_ = 0;
  bool begun_ = false;
  std::uint64_t frame_number_ = 0;
  std::uint64_t empty_frames_ = 0;
  std::optional<FrameOutputs> outputs_;
};

}  // namespace latchtrace::logs
