#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "schemas/trace.hpp"

namespace latchtrace {

using SharedFrame = std::shared_ptr<const Frame>;

// The chunk that holds a frame, or the last one.
std::size_t chunk_with_frame(const Trace& trace, std::uint64_t frame);

// The last chunk that has a keyframe and begins by `frame`; the frame's own if the trace has none.
std::size_t keyframe_before(const Trace& trace, std::uint64_t frame);

// The last few of a row of consecutive frames.
class FrameWindow {
 public:
  explicit FrameWindow(std::size_t capacity) : capacity_(capacity) {}

  // Null if it is not here.
  [[nodiscard]] SharedFrame find(std::uint64_t number) const;
  [[nodiscard]] const std::deque<std::shared_ptr<Frame>>& frames() const { return frames_; }

  // Drops the oldest frame if the window is full, and returns it for reuse if nobody else holds it.
  std::shared_ptr<Frame> make_room();
  void add(std::shared_ptr<Frame> frame) { frames_.push_back(std::move(frame)); }
  void clear() { frames_.clear(); }

 private:
  std::size_t capacity_;
  std::deque<std::shared_ptr<Frame>> frames_;
};

// Decodes the frames of a trace in any order, and keeps the last few. Going forwards is cheapest;
// going back further than is kept decodes from the start of a chunk.
class FrameCache {
 public:
  explicit FrameCache(const Trace& trace, std::size_t frames_kept = 1)
      : trace_(&trace), recent_(frames_kept) {}

  // Null past the end.
  SharedFrame get(std::uint64_t number);
  // Valid until the next call. Throws if the trace has no such frame.
  const Frame& frame(std::uint64_t number);

  [[nodiscard]] const Trace& trace() const { return *trace_; }
  [[nodiscard]] const FrameWindow& recent() const { return recent_; }
  [[nodiscard]] bool holds(std::uint64_t number) const { return recent_.find(number) != nullptr; }
  // How many frames it would decode to get there without starting again; the most if it cannot.
  [[nodiscard]] std::uint64_t frames_to(std::uint64_t number) const;
  // How many if it starts again.
  [[nodiscard]] std::uint64_t frames_from_chunk_start(std::uint64_t number) const;
  void clear() { recent_.clear(); }

 private:
  const Trace* trace_;
  std::optional<FrameReader> reader_;
  FrameWindow recent_;  // up to where the reader is
};

}  // namespace latchtrace
