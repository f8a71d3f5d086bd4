#include "schemas/trace_writer.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "schemas/container/chunk_writer.hpp"

namespace latchtrace {

namespace {

constexpr std::uint64_t steps_per_chunk = 1'500'000;
// Waking a thread costs as much as encoding a few hundred steps.
constexpr std::size_t frames_per_waking = 4;
// The model runs on for so many frames while the encoder learns new code or shares its core with
// packing. Each takes megabytes, so writers that work side by side, and fill the cores anyway, keep
// fewer.
constexpr std::size_t frames_in_flight = 18;
std::atomic<std::size_t> open_writers = 0;

std::size_t queue_limit() {
  return TraceWriter::is_alone() ? frames_in_flight : frames_per_waking + 2;
}

}  // namespace

class TraceWriter::Pipeline {
 public:
  Pipeline(OutputFile& file, const Machine& machine)
      : most_frames_(machine.frames_per_chunk), chunks_(file, machine) {
    spent_.reserve(frames_in_flight + 2);  // so that work() cannot fail to keep one
    thread_ = std::thread([this] { work(); });
    ++open_writers;
  }

  ~Pipeline() {
    close(Ending::Abandoned);
    --open_writers;
  }

  [[nodiscard]] bool at_chunk_start() const { return chunk_frames_ == 0; }
  void add_keyframe(Keyframe keyframe) { keyframe_ = std::move(keyframe); }

  void add_frame(Frame& frame, std::optional<FrameOutputs> outputs,
                 std::function<std::uint64_t()> paint) {
    chunk_steps_ += frame.steps.size() + frame.repeated_steps();
    Job job{std::move(frame), at_chunk_start(), std::exchange(keyframe_, std::nullopt),
            std::move(outputs), std::move(paint)};
    if (++chunk_frames_ == most_frames_ || chunk_steps_ >= steps_per_chunk) {
      chunk_frames_ = 0;
      chunk_steps_ = 0;
    }

    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return jobs_.size() < queue_limit() || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    jobs_.push_back(std::move(job));
    frame = {};
    if (!spent_.empty()) {
      frame = std::move(spent_.back());
      spent_.pop_back();
    }
    if (jobs_.size() >= frames_per_waking) changed_.notify_one();
  }

  void finish(const Header& header, const Stop& stop) {
    last_pc_ = stop.pc;
    close(Ending::Finished);
    if (failure_) std::rethrow_exception(failure_);
    chunks_.finish(header, stop);
  }

 private:
  struct Job {
    Frame frame;
    bool begins_chunk = false;
    std::optional<Keyframe> keyframe;
    std::optional<FrameOutputs> outputs;
    std::function<std::uint64_t()> paint;
  };
  enum class Ending : std::uint8_t { NotYet, Finished, Abandoned };

  void close(Ending ending) {
    if (!thread_.joinable()) return;
    {
      const std::lock_guard lock(mutex_);
      ending_ = ending;
    }
    changed_.notify_one();
    thread_.join();
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      // A frame waits for the one after it, which says where its last step went.
      changed_.wait(lock, [&] { return jobs_.size() > 1 || ending_ != Ending::NotYet; });
      if (ending_ == Ending::Abandoned || jobs_.empty()) return;
      Job job = std::move(jobs_.front());
      jobs_.pop_front();
      const Address next_pc = jobs_.empty() ? last_pc_ : first_pc(jobs_.front().frame);
      if (jobs_.size() + frames_per_waking <= queue_limit()) changed_.notify_one();
      lock.unlock();
      const std::exception_ptr failure = encode(job, next_pc);
      lock.lock();
      spent_.push_back(std::move(job.frame));
      if (!failure) continue;
      failure_ = failure;
      changed_.notify_one();
      return;
    }
  }

  static Address first_pc(const Frame& frame) {
    return frame.steps.empty() ? 0 : frame.steps.front().pc;
  }

  std::exception_ptr encode(Job& job, Address next_pc) {
    try {
      if (job.begins_chunk) chunks_.begin_chunk(std::move(job.keyframe));
      chunks_.add_frame(job.frame, next_pc);
      if (job.outputs && job.paint) job.outputs->picture = job.paint();
      if (job.outputs) chunks_.add_outputs(std::move(*job.outputs));
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  // The caller's thread.
  std::uint32_t most_frames_;

  std::uint32_t chunk_frames_ = 0;
  std::uint64_t chunk_steps_ = 0;
  std::optional<Keyframe> keyframe_;

  // Both threads, under the mutex.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;

  std::vector<Frame> spent_;
  Ending ending_ = Ending::NotYet;
  Address last_pc_ = 0;  // set before `ending_`, and read after it
  std::exception_ptr failure_;

  // The encoding thread, until it is joined.

  container::ChunkWriter chunks_;
  std::thread thread_;
};

TraceWriter::TraceWriter(OutputFile& file, const Machine& machine)
    : pipeline_(std::make_unique<Pipeline>(file, machine)) {}

TraceWriter::~TraceWriter() = default;

bool TraceWriter::is_alone() { return open_writers == 1; }

bool TraceWriter::at_chunk_start() const { return pipeline_->at_chunk_start(); }
void TraceWriter::add_keyframe(Keyframe keyframe) { pipeline_->add_keyframe(std::move(keyframe)); }
void TraceWriter::add_frame(Frame& frame, std::optional<FrameOutputs> outputs,
                            std::function<std::uint64_t()> paint) {
  pipeline_->add_frame(frame, std::move(outputs), std::move(paint));
}
void TraceWriter::finish(const Header& header, const Stop& stop) {
  pipeline_->finish(header, stop);
}

}  // namespace latchtrace
