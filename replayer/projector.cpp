#include "replayer/projector.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace latchtrace {

Projector::Projector(const Trace& trace, std::vector<std::string> roms, Glyphs glyphs)
    : trace_(trace),

      drawing_(glyphs == Glyphs::Borrowed ? Drawing::ForPeople : Drawing::Pictures),
      run_(trace, std::move(roms)) {}

const Picture& Projector::picture(std::uint64_t frame) {
  if (shown_ == frame) return picture_;
  go_to(frame);
  is_on_course_ = false;
  const bool is_whole = run_.run_frame(events_);
  if (!is_whole) run_->idle_through_whole_frame();
  run_->show_picture(picture_);
  is_on_course_ = is_whole;
  shown_ = frame;
  return picture_;
}

MachineSnapshot Projector::snapshot(std::uint64_t frame) {
  if (last_snapshot_ && last_snapshot_->frame == frame) return *last_snapshot_;
  go_to(frame);
  snapshot_drawn_since_ = drawing_since_.value_or(0);
  return last_snapshot_.emplace(run_->snapshot());
}

// The last step of the frame before may have outlasted it, and behind a long blit several more. So
// drawing begins a frame early, and earlier still if that turns out to have been too late.
void Projector::go_to(std::uint64_t frame) {
  if (frame >= trace_.summary().frames) fail("{}: it has no frame {}", trace_.name(), frame);
  for (std::uint64_t lead = 1;; lead *= 2) {
    go_to(frame, frame - std::min(lead, frame));
    if (drawing_since_ <= std::max<Cycle>(run_->frame_origin(), 0) || lead >= frame) return;
    is_on_course_ = false;
    last_snapshot_.reset();
  }
}

void Projector::go_to(std::uint64_t frame, std::uint64_t first_drawn) {
  const std::uint64_t keyframe = run_.start_before(first_drawn);
  const auto is_on_the_way = [&](std::uint64_t from) { return from >= keyframe && from <= frame; };
  const bool goes_on = is_on_course_ && is_on_the_way(run_->frame());
  is_on_course_ = false;
  if (last_snapshot_ && is_on_the_way(last_snapshot_->frame) &&
      !(goes_on && run_->frame() >= last_snapshot_->frame)) {
    run_->restore(*last_snapshot_);
    drawing_since_ = snapshot_drawn_since_;
  } else if (!goes_on) {
    run_.start_at(keyframe);
    drawing_since_.reset();
  }
  if (run_->frame() < first_drawn) {
    run_->draw(Drawing::Off);
    drawing_since_.reset();
  }
  while (true) {
    if (run_->frame() >= first_drawn && !drawing_since_) {
      run_->draw(drawing_);
      drawing_since_ = run_->now();
    }
    if (run_->frame() == frame) break;
    run_.pass_frame(events_);
  }
  is_on_course_ = true;
}

}  // namespace latchtrace
