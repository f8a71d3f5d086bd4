#include "recorder/live/session.hpp"

#include "recorder/lack.hpp"

namespace latchtrace {

namespace {

// The last minute can be gone through quickly. Before it the states thin out, so that hours of play
// fit in memory.
constexpr std::uint64_t frames_between_states = 10;
constexpr std::uint64_t frames_kept_closely = 3000;
constexpr std::uint64_t frames_between_old_states = 1000;

constexpr std::uint64_t frames_to_draw = 2;

}  // namespace

Session::Session(OpeningPlan plan, const Progress& progress) : plan_(std::move(plan)) {
  start_over(progress);
}

void Session::start_over(const Progress& progress) {
  try {
    run_ = std::make_unique<LiveRun>(plan_.request, Watching::Display);
    run_->keep_drawing(Drawing::ForPeople);
    opening_ = play_opening(*run_, plan_, progress);
    halt_ = opening_.halt;
    saved_.clear();
    if (has_ended()) return;
    saved_[opening_.end] = run_->save();
    if (played_ != 0) catch_up();
  } catch (const Error&) {
    make_up_for_lack(plan_.request);
    start_over(progress);
  }
}

void Session::step(const Controls& held) {
  if (has_ended() || frames() == RecordOptions::max_frames) return;
  add_move(moves_, {held});
  ++played_;
  try {
    try {
      run_frame(held);
    } catch (const Error&) {
      make_up_for_lack(plan_.request);
      start_over({});
    }
  } catch (const Error&) {
    rewind(1);
    throw;
  }
}

void Session::run_frame(const Controls& held) {
  halt_ = run_->step(held);
  const std::uint64_t frame = run_->frame();
  if (has_ended() || frame % frames_between_states != 0) return;
  saved_[frame] = run_->save();
  const std::uint64_t old = frame - frames_kept_closely;
  if (old != opening_.end && old % frames_between_old_states != 0) saved_.erase(old);
}

void Session::rewind(std::uint64_t frames) {
  if (played_ == 0 || saved_.empty()) return;
  played_ -= std::min(frames, played_);
  moves_ = first_frames_of(moves_, played_);
  saved_.erase(saved_.upper_bound(this->frames()), saved_.end());
  catch_up();
}

void Session::catch_up() {
  const std::uint64_t latest = std::max(frames(), opening_.end + frames_to_draw) - frames_to_draw;
  run_->restore(std::prev(saved_.upper_bound(latest))->second);
  halt_ = Halt::FrameEnd;
  std::uint64_t end = opening_.end;
  for (const Move& move : moves_) {
    for (end += move.frames; run_->frame() < end && !has_ended();) run_frame(move.held);
  }
}

Stop Session::stop() const {
  return stop_of(run_->model(), reason_for(halt_).value_or(StopReason::Frames));
}

void Session::record(const std::filesystem::path& path, std::unique_ptr<OutputFile>& file,
                     const Progress& progress) const {
  const RecordingPlan plan{.script = read_input_script(script(), "played", opening_.family),
                           .until = plan_.recording.until,
                           .frame_limit = std::max<std::uint64_t>(frames(), 1),
                           .symbols = plan_.recording.symbols};
  Recording(plan_.request, plan).write(path, file, progress);
}

}  // namespace latchtrace
