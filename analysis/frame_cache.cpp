#include "analysis/frame_cache.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace {

std::size_t chunk_with_frame(const Trace& trace, std::uint64_t frame) {
  const auto after = std::ranges::upper_bound(trace.chunks(), frame, {}, &Chunk::first_frame);
  return after == trace.chunks().begin() ? 0 : after - trace.chunks().begin() - 1;
}

std::size_t keyframe_before(const Trace& trace, std::uint64_t frame) {
  const std::size_t holding = chunk_with_frame(trace, frame);
  for (std::size_t chunk = std::min(holding + 1, trace.chunks().size()); chunk-- > 0;) {
    if (trace.chunks()[chunk].has_keyframe) return chunk;
  }
  return holding;
}

SharedFrame FrameWindow::find(std::uint64_t number) const {
  if (frames_.empty() || number - frames_.front()->number >= frames_.size()) return nullptr;
  return frames_[number - frames_.front()->number];
}

std::shared_ptr<Frame> FrameWindow::make_room() {
  if (frames_.size() < capacity_) return nullptr;
  std::shared_ptr<Frame> oldest = std::move(frames_.front());
  frames_.pop_front();
  return oldest.use_count() == 1 ? oldest : nullptr;
}

SharedFrame FrameCache::get(std::uint64_t number) {
  if (SharedFrame kept = recent_.find(number)) return kept;
  if (number >= trace_->summary().frames) return nullptr;
  if (frames_to(number) > frames_from_chunk_start(number)) {
    recent_.clear();
    reader_.emplace(*trace_, chunk_with_frame(*trace_, number));
  }
  while (!holds(number)) {
    std::shared_ptr<Frame> next = recent_.make_room();
    if (!next) next = std::make_shared<Frame>();
    if (!reader_ || !reader_->next(*next)) return nullptr;
    recent_.add(std::move(next));
  }
  return recent_.find(number);
}

const Frame& FrameCache::frame(std::uint64_t number) {
  const Frame* found = get(number).get();  // the window holds it too
  if (found == nullptr) fail("{}: there is no frame {}", printable(trace_->name()), number);
  return *found;
}

std::uint64_t FrameCache::frames_to(std::uint64_t number) const {
  const auto& frames = recent_.frames();
  if (frames.empty() || number < frames.front()->number) return ~0ULL;
  return number - std::min(number, frames.back()->number);
}

std::uint64_t FrameCache::frames_from_chunk_start(std::uint64_t number) const {
  return number - trace_->chunks()[chunk_with_frame(*trace_, number)].first_frame + 1;
}

}  // namespace latchtrace
