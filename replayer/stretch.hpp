#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "base/progress.hpp"
#include "replayer/place.hpp"

namespace latchtrace {

// A part of a trace, up to just before `to`. Without a bound it goes to the trace's own.
struct Stretch {
  std::optional<Place> from;
  std::optional<Place> to;
};

// From `--from` and `--to`, either of which may be empty. An event as `to` is the first after
// `from`, and a `to` that never comes is the end.
Stretch stretch_named(const Trace& trace, std::string_view from, std::string_view to);

// What a stretch holds of one frame.
struct FramePart {
  const Frame& frame;
  std::size_t first_step = 0;
  std::size_t end_step = 0;
  std::uint32_t first_offset = 0;
  std::uint32_t end_offset = ~0U;

  [[nodiscard]] bool holds(std::uint32_t offset) const {
    return offset >= first_offset && offset < end_offset;
  }
};

// Throws Interrupted if that is asked for.
void for_each_part(const Trace& trace, const Stretch& stretch, const Progress& progress,
                   const std::function<void(const FramePart&)>& visit);

}  // namespace latchtrace
