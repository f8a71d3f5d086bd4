#include "analysis/frame_source.hpp"

#include "schemas/read_ahead.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t frames_kept_ahead = 6;
constexpr std::size_t frames_kept_behind = 3;

}  // namespace

FrameSource::FrameSource(const Trace& trace, std::size_t first_chunk)
    : trace_(trace),
      first_frame_(first_chunk < trace.chunks().size() ? trace.chunks()[first_chunk].first_frame
                                                       : trace.summary().frames),
      next_frame_(first_frame_),
      ahead_(std::make_unique<ReadAhead>(trace, first_chunk)),
      recent_(frames_kept_ahead),
      stragglers_{FrameCache(trace, frames_kept_behind), FrameCache(trace, frames_kept_behind)} {}

FrameSource::~FrameSource() = default;

SharedFrame FrameSource::get(std::uint64_t number) {
  if (number >= trace_.summary().frames) return nullptr;
  for (; next_frame_ <= number; ++next_frame_) {
    std::shared_ptr<Frame> frame = ahead_->exchange(recent_.make_room());
    if (!frame) return nullptr;
    if (observer_) observer_(*frame);
    recent_.add(std::move(frame));
  }
  const SharedFrame kept = recent_.find(number);
  return kept ? kept : decode_again(number);
}

SharedFrame FrameSource::decode_again(std::uint64_t number) {
  auto& [last_used, other] = stragglers_;
  const std::uint64_t cheapest = std::min(last_used.frames_to(number), other.frames_to(number));
  // If one must start again, it is the one that has been idle for longer.
  if (cheapest > other.frames_from_chunk_start(number) || cheapest < last_used.frames_to(number)) {
    std::swap(last_used, other);
  }
  return stragglers_.front().get(number);
}

}  // namespace latchtrace
