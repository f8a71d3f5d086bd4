#pragma once

#include <memory>
#include <string>
#include <vector>

#include "recorder/run.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// A trace's program on today's model, to be run again from any of its chunks. The trace must
// outlive it.
class TraceRun {
 public:
  // Throws for a log, and unless `roms` hold the firmware of the recording.
  TraceRun(const Trace& trace, std::vector<std::string> roms);

  // Until the next start.
  Run* operator->() const { return run_.get(); }

  // False if another version of the model recorded the trace. All runs then start at the entry.
  [[nodiscard]] bool can_use_keyframes() const { return can_use_keyframes_; }
  // The last frame, up to `frame`, at which a run can start.
  [[nodiscard]] std::uint64_t start_before(std::uint64_t frame) const;
  void start_at(std::uint64_t frame);  // one of those
  void start_at_entry();

  // As much of the next frame as the trace has. Returns whether that is all of it.
  bool run_frame(Frame& events);
  // The same for one that is not the last; throws if the run ends in it.
  void pass_frame(Frame& events);

 private:
  const Trace& trace_;
  std::vector<std::string> roms_;
  std::unique_ptr<Run> run_;
  bool can_use_keyframes_ = false;
};

}  // namespace latchtrace
