#include "models/backlog.hpp"

#include <memory_resource>

#include "base/buffer.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t usual_batch_size = std::size_t{256}
                                         << 10U;  // a frame's painting, on either machine

}  // namespace

struct Backlog::Batch {
  Buffer<std::byte> bytes{usual_batch_size};
  std::pmr::monotonic_buffer_resource arena{bytes.data(), bytes.size()};
  const Link* first = nullptr;
};

Backlog::Backlog() { begin_batch(); }

Backlog::~Backlog() = default;

void Backlog::add_block(std::size_t least_size) {
  const std::size_t size = std::max(least_size, usual_batch_size);
  room_ = {static_cast<std::byte*>(open_->arena.allocate(size)), size};
}

void Backlog::begin_batch() {
  const std::lock_guard lock(mutex_);
  if (done_.empty()) done_.push_back(batches_.emplace_back(std::make_unique<Batch>()).get());
  open_ = done_.back();
  done_.pop_back();
  open_->arena.release();
  room_ = {};
  open_->first = nullptr;
  end_ = &open_->first;
}

std::function<void()> Backlog::take() {
  Batch* const batch = open_;
  begin_batch();
  return [this, batch] {
    for (const Link* link = batch->first; link != nullptr; link = link->next) link->run(*link);
    const std::lock_guard lock(mutex_);
    done_.push_back(batch);
  };
}

}  // namespace latchtrace
