#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace latchtrace {

// Work that one thread puts off for another to do, in the same order. A recording paints that way,
// since the model's thread is the busier one.
class Backlog {
 public:
  Backlog();
  ~Backlog();

  // These two last as long as the work that is added with them.
  template <class T>
  std::span<T> make_room(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignof(std::uint64_t));
    return {static_cast<T*>(allocate(count * sizeof(T))), count};
  }
  template <class T>
  std::span<const T> keep(std::span<const T> values) {
    if (values.empty()) return {};
    const std::span<T> kept = make_room<T>(values.size());
    std::uninitialized_copy(values.begin(), values.end(), kept.begin());
    return kept;
  }

  // Adds a call of `(doer.*Do)(task)`, and gives the task to be filled in. A task that was put
  // together elsewhere and copied would have to wait for every store before it.
  template <class Task, auto Do, class Doer>
  Task& add(Doer& doer) {
    struct Job : Link {
      Doer* doer;
      Task task;
    };
    Job* const job = new (make_room<Job>(1).data()) Job;
    job->run = [](const Link& link) {
      const Job& own = static_cast<const Job&>(link);
      (own.doer->*Do)(own.task);
    };
    job->doer = &doer;
    *std::exchange(end_, &job->next) = job;
    return job->task;
  }

  // All that was added since the last call. Each result is called once at most, in their order, and
  // before the Backlog or anything that the work refers to goes.
  std::function<void()> take();

 private:
  struct Link {
    void (*run)(const Link& link);
    const Link* next = nullptr;
  };
  struct Batch;

  // The other core read these bytes last, so they are claimed back well before they are written.
  void* allocate(std::size_t size) {
    constexpr std::uintptr_t distance = 2048;
    constexpr std::uintptr_t cache_line = 64;
    size = (size + alignof(std::uint64_t) - 1) / alignof(std::uint64_t) * alignof(std::uint64_t);
    if (size > room_.size()) [[unlikely]]
      add_block(size);
    std::byte* const bytes = std::exchange(room_, room_.subspan(size)).data();
    const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(bytes) + distance;
    for (std::uintptr_t line = ahead; line < ahead + size; line += cache_line) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the buffer, where no pointer may
      __builtin_prefetch(reinterpret_cast<void*>(line), 1);
    }
    return bytes;
  }
  void add_block(std::size_t least_size);
  void begin_batch();

  std::vector<std::unique_ptr<Batch>> batches_;
  Batch* open_ = nullptr;
  std::span<std::byte> room_;
  const Link** end_ = nullptr;
  std::mutex mutex_;
  std::vector<Batch*> done_;  // under the mutex
};

}  // namespace latchtrace
