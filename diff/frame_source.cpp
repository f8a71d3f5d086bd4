#include "diff/frame_source.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "diff/point.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t frames_kept = 6;
constexpr std::size_t frames_kept_behind = 3;
constexpr std::size_t frames_ahead = 4;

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

class FrameSource::ReadAhead {
 public:
  ReadAhead(const Trace& trace, std::size_t first_chunk)
      : thread_([this, &trace, first_chunk](const std::stop_token& stop) {
          run(trace, first_chunk, stop);
        }) {}

  // Null at the end. `spent` may be null.
  std::shared_ptr<Frame> exchange(std::shared_ptr<Frame> spent) {
    std::unique_lock lock(mutex_);
    if (spent) spare_.push_back(std::move(spent));
    changed_.wait(lock, [&] { return !ready_.empty() || ended_; });
    if (ready_.empty()) {
      if (failure_) std::rethrow_exception(failure_);
      return nullptr;
    }
    std::shared_ptr<Frame> frame = std::move(ready_.front());
    ready_.pop_front();
    changed_.notify_one();
    return frame;
  }

 private:
  void run(const Trace& trace, std::size_t first_chunk, const std::stop_token& stop) {
    std::exception_ptr failure;
    try {
      FrameReader reader(trace, first_chunk);
      for (auto frame = std::make_shared<Frame>(); frame && reader.next(*frame);) {
        frame = deliver(std::move(frame), stop);
      }
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = failure;
    ended_ = true;
    changed_.notify_one();
  }

  // Returns the frame to fill next, or null if no more are wanted.
  std::shared_ptr<Frame> deliver(std::shared_ptr<Frame> frame, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    ready_.push_back(std::move(frame));
    changed_.notify_one();
    changed_.wait(lock, stop, [&] { return ready_.size() < frames_ahead; });
    if (stop.stop_requested()) return nullptr;
    if (spare_.empty()) return std::make_shared<Frame>();
    frame = std::move(spare_.back());
    spare_.pop_back();
    return frame;
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Recent ready_;
  std::vector<std::shared_ptr<Frame>> spare_;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;  // last, so that it starts after the rest and ends before it
};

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
