#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "schemas/trace.hpp"

namespace latchtrace {

class ReadAhead;

using SharedFrame = std::shared_ptr<const Frame>;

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
  using Recent = std::deque<std::shared_ptr<Frame>>;
  struct Straggler {
    std::optional<FrameReader> reader;
    Recent recent;
  };

  SharedFrame decode_again(std::uint64_t number);

  const Trace& trace_;
  std::uint64_t first_frame_;
  std::uint64_t next_frame_;
  std::unique_ptr<ReadAhead> ahead_;
  Recent recent_;
  std::array<Straggler, 2> stragglers_;  // the one used last comes first
  std::function<void(const Frame&)> observer_;
};

}  // namespace latchtrace
