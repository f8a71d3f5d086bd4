#pragma once

#include <array>
#include <functional>
#include <memory>

#include "analysis/frame_cache.hpp"

namespace latchtrace {

class ReadAhead;

// Serves a trace's frames to several readers that all move forwards, mostly close together. The
// foremost frames are decoded ahead on another thread; a reader that has fallen behind the few
// frames that are kept has them decoded again.
class FrameSource {
 public:
  explicit FrameSource(const Trace& trace, std::size_t first_chunk = 0);
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  ~FrameSource();

  // Null past the end.
  SharedFrame get(std::uint64_t number);
  [[nodiscard]] std::uint64_t first_frame() const { return first_frame_; }

  // `observer` sees every frame once, in order.
  void observe(std::function<void(const Frame&)> observer) { observer_ = std::move(observer); }

 private:
  SharedFrame decode_again(std::uint64_t number);

  const Trace& trace_;
  std::uint64_t first_frame_;
  std::uint64_t next_frame_;
  std::unique_ptr<ReadAhead> ahead_;
  FrameWindow recent_;
  std::array<FrameCache, 2> stragglers_;  // the one used last comes first
  std::function<void(const Frame&)> observer_;
};

}  // namespace latchtrace
