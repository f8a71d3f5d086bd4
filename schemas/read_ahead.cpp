#include "schemas/read_ahead.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace latchtrace {

class ReadAhead::Crew {
 public:
  using Lock = std::unique_lock<std::mutex>;

  static std::shared_ptr<Crew> of_this_thread() {
    thread_local std::weak_ptr<Crew> known;
    std::shared_ptr<Crew> crew = known.lock();
    if (!crew) known = crew = std::make_shared<Crew>();
    return crew;
  }

  // Decodes one frame of the trace that has fewest ready. False if none needs it.
  bool decode_one(Lock& lock) {
    constexpr std::size_t frames_ahead = 6;
    ReadAhead* neediest = nullptr;
    for (ReadAhead* each : traces) {
      const std::size_t fewest = neediest != nullptr ? neediest->ready_.size() : frames_ahead;
      if (!each->busy_ && !each->ended_ && each->ready_.size() < fewest) neediest = each;
    }
    if (neediest != nullptr) decode(*neediest, lock);
    return neediest != nullptr;
  }

  std::mutex mutex;
  std::condition_variable_any changed;
  std::vector<ReadAhead*> traces;

 private:
  void decode(ReadAhead& trace, Lock& lock) {
    trace.busy_ = true;
    try {
      if (trace.spare_.empty()) trace.spare_.push_back(std::make_shared<Frame>());
      std::shared_ptr<Frame> frame = std::move(trace.spare_.back());
      trace.spare_.pop_back();
      lock.unlock();
      const bool decoded = trace.reader_.next(*frame);
      lock.lock();
      if (decoded) trace.ready_.push_back(std::move(frame));
      trace.ended_ = !decoded;
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      trace.failure_ = std::current_exception();
      trace.ended_ = true;
    }
    trace.busy_ = false;
    changed.notify_all();
  }

  // Last, so that it starts after the rest and ends before it.
  std::jthread thread_{[this](const std::stop_token& stop) {
    Lock lock(mutex);
    while (!stop.stop_requested()) changed.wait(lock, stop, [&] { return decode_one(lock); });
  }};
};

ReadAhead::ReadAhead(const Trace& trace, std::size_t first_chunk)
    : reader_(trace, first_chunk), crew_(Crew::of_this_thread()) {
  const Crew::Lock lock(crew_->mutex);
  crew_->traces.push_back(this);
  crew_->changed.notify_all();
}

ReadAhead::~ReadAhead() {
  Crew::Lock lock(crew_->mutex);
  std::erase(crew_->traces, this);
  crew_->changed.wait(lock, [&] { return !busy_; });
}

bool ReadAhead::next(Frame& frame) {
  spent_ = exchange(std::move(spent_));
  if (spent_) std::swap(*spent_, frame);
  return spent_ != nullptr;
}

std::shared_ptr<Frame> ReadAhead::exchange(std::shared_ptr<Frame> spent) {
  Crew::Lock lock(crew_->mutex);
  if (spent) spare_.push_back(std::move(spent));
  while (ready_.empty() && !ended_) {
    if (!crew_->decode_one(lock)) crew_->changed.wait(lock);
  }
  if (ready_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return nullptr;
  }
  std::shared_ptr<Frame> frame = std::move(ready_.front());
  ready_.pop_front();
  crew_->changed.notify_all();
  return frame;
}

}  // namespace latchtrace
