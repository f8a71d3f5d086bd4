#include "replayer/trace_run.hpp"

#include "analysis/frame_cache.hpp"
#include "recorder/record.hpp"
#include "recorder/rerecord.hpp"

namespace latchtrace {

TraceRun::TraceRun(const Trace& trace, std::vector<std::string> roms)
    : trace_(trace), roms_(std::move(roms)) {
  Launch launched = launch_again(trace_, roms_, Start::AtKeyframe);
  can_use_keyframes_ = launched.model_name == trace_.header().model;
  run_ = std::make_unique<Run>(std::move(launched.model), trace_.header());
}

std::uint64_t TraceRun::start_before(std::uint64_t frame) const {
  if (!can_use_keyframes_ || trace_.chunks().empty()) return 0;
  const Chunk& chunk = trace_.chunks()[keyframe_before(trace_, frame)];
  return chunk.has_keyframe ? chunk.first_frame : 0;
}

void TraceRun::start_at(std::uint64_t frame) {
  const std::size_t chunk = chunk_with_frame(trace_, frame);
  if (!can_use_keyframes_ || !trace_.chunks()[chunk].has_keyframe) return start_at_entry();
  run_->restore(trace_.keyframe(chunk), trace_.chunks()[chunk]);
}

void TraceRun::start_at_entry() {
  run_ = std::make_unique<Run>(launch_again(trace_, roms_, Start::AtEntry).model, trace_.header());
}

bool TraceRun::run_frame(Frame& events) {
  const Summary& summary = trace_.summary();
  const bool is_last = run_->frame() + 1 == summary.frames;
  RunLimits limits;
  if (is_last && summary.stop.reason == StopReason::Until)
    limits.cycle = static_cast<Cycle>(summary.cycles);
  run_->advance(limits);
  run_->take_frame(events);
  return !is_last || ends_with_a_whole_frame(summary.stop);
}

void TraceRun::pass_frame(Frame& events) {
  if (run_->advance() != Halt::FrameEnd) {
    fail("{}: today's model ends the run in frame {}, sooner than the trace", trace_.name(),
         run_->frame());
  }
  run_->take_frame(events);
}

}  // namespace latchtrace
