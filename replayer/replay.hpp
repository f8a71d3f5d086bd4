#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "models/model.hpp"
#include "replayer/stretch.hpp"
#include "replayer/trace_run.hpp"
#include "schemas/read_ahead.hpp"

namespace latchtrace {

// Where the model first did something else than the trace says.
struct Mismatch {
  Place place;       // in the trace
  std::string what;  // "the registers", "the latches that were set"
  Frame recorded;
  Frame replayed;
};

struct ReplayOptions {
  std::vector<std::string> roms;  // files: the firmware that the user chose for the recording
  bool draws = false;             // whether picture() will be asked for
  Progress progress;
  std::function<void(const FramePart&)> watch;  // is shown each part that has been verified
};

// Runs a trace's program again, and holds every event against the trace, which must outlive it.
// Throws for a trace that another emulator wrote.
class Replay {
 public:
  explicit Replay(const Trace& trace, ReplayOptions options = {});

  // Runs from the entry to the end of the trace, and holds its outputs against the model too.
  std::optional<Mismatch> verify();
  // Runs from the keyframe before `place`, or from the entry if another version of the model
  // recorded the trace, and stops there. Any number of seeks may follow, in any order.
  std::optional<Mismatch> seek(const Place& place);
  // The same to a position as the user typed it, finding its `place` on the way. Throws if the run
  // never gets there.
  std::optional<Mismatch> seek(std::string_view position, Place& place);
  // The same to the start of a frame.
  std::optional<Mismatch> seek_frame(std::uint64_t frame);

  // The DMA slots of one frame, on the trace's clock. Throws on a mismatch.
  std::vector<DmaAccess> dma_of(std::uint64_t frame);

  // The machine where the last of those calls stopped.
  [[nodiscard]] Model& model();
  Bytes peek(AddressRange range);
  // The frame up to the beam, over the previous one.
  const Picture& picture();

 private:
  void start_at(std::uint64_t frame);
  std::optional<Mismatch> run_frames_before(std::uint64_t frame);
  void start_drawing_for(std::uint64_t frame);
  const Frame& read_frame();
  std::optional<Mismatch> run_frame();
  std::optional<Mismatch> run_part_of_frame(const Place& place);
  std::optional<Mismatch> compare_frames();
  std::optional<Mismatch> compare_outputs(const FrameOutputs& recorded);
  std::uint64_t still_digest();

  const Trace& trace_;
  ReplayOptions options_;
  TraceRun run_;
  std::optional<ReadAhead> reader_;  // in step with run_, once that has been started
  Frame recorded_;
  Frame replayed_;
  std::vector<DmaAccess> dma_;
};

// For callers that cannot go on after one.
void throw_if_mismatch(const Trace& trace, const std::optional<Mismatch>& mismatch);

}  // namespace latchtrace
