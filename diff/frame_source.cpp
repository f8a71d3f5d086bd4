#include "diff/frame_source.hpp"

#include "diff/point.hpp"
#include "schemas/read_ahead.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t frames_kept = 6;
constexpr std::size_t frames_kept_behind = 3;

template <class Frames>
SharedFrame find_frame(const Frames& frames, std::uint64_t number) {
  if (frames.empty() || number - frames.front()->number >= frames.size()) return nullptr;
  return frames[number - frames.front()->number];
}

// Drops the oldest frame if there are `limit`, and returns it if nobody else holds it.
template <class Frames>
std::shared_ptr<Frame> make_room(Frames& frames, std::size_t limit) {
  if (frames.size() < limit) return nullptr;
  std::shared_ptr<Frame> oldest = std::move(frames.front());
  frames.pop_front();
  return oldest.use_count() == 1 ? oldest : nullptr;
}

}  // namespace

FrameSource::FrameSource(const Trace& trace, std::size_t first_chunk)
    : trace_(trace),
      first_frame_(first_chunk < trace.chunks().size() ? trace.chunks()[first_chunk].first_frame
                                                       : trace.summary().frames),
      next_frame_(first_frame_),
      ahead_(std::make_unique<ReadAhead>(trace, first_chunk)) {}

FrameSource::~FrameSource() = default;

SharedFrame FrameSource::get(std::uint64_t number) {
  if (number >= trace_.summary().frames) return nullptr;
  for (; next_frame_ <= number; ++next_frame_) {
    std::shared_ptr<Frame> frame = ahead_->exchange(make_room(recent_, frames_kept));
    if (!frame) return nullptr;
    if (observer_) observer_(*frame);
    recent_.push_back(std::move(frame));
  }
  const SharedFrame kept = find_frame(recent_, number);
  return kept ? kept : decode_again(number);
}

SharedFrame FrameSource::decode_again(std::uint64_t number) {
  const std::size_t chunk = chunk_with_frame(trace_, number);
  const std::uint64_t restart_cost = number - trace_.chunks()[chunk].first_frame + 1;
  const auto cost = [&](const Straggler& straggler) -> std::uint64_t {
    if (straggler.recent.empty() || number < straggler.recent.front()->number) return ~0ULL;
    return number - std::min(number, straggler.recent.back()->number);
  };
  const bool restart = std::min(cost(stragglers_[0]), cost(stragglers_[1])) > restart_cost;
  if (restart || cost(stragglers_[1]) < cost(stragglers_[0])) {
    std::swap(stragglers_[0], stragglers_[1]);
  }
  auto& [reader, recent] = stragglers_[0];
  if (restart) {
    reader.emplace(trace_, chunk);
    recent.clear();
  }
  while (!find_frame(recent, number)) {
    std::shared_ptr<Frame> frame = make_room(recent, frames_kept_behind);
    if (!frame) frame = std::make_shared<Frame>();
    if (!reader->next(*frame)) return nullptr;
    recent.push_back(std::move(frame));
  }
  return find_frame(recent, number);
}

}  // namespace latchtrace
