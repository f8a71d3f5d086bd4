#pragma once

#include <optional>

#include "analysis/frame_cache.hpp"
#include "analysis/moment.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// A Moment with its times worked out, just before the step; or the trace's end.
struct Place {
  std::uint64_t frame = 0;
  std::size_t step = 0;  // in its frame
  std::uint64_t instruction = 0;
  Cycle cycle = 0;
  Beam beam;
  std::uint64_t beam_frame = 0;  // after the last step of a whole frame, the next one
  Address pc = 0;
  bool is_end = false;

  [[nodiscard]] Moment moment() const { return {frame, step}; }
  [[nodiscard]] Moment moment_with_pc() const { return {frame, step, pc}; }
  bool operator==(const Place&) const = default;
};

inline std::uint64_t beam_frame_at(const Frame& frame, std::uint32_t offset) {
  return frame.number + (frame.timing.length != 0 && offset >= frame.timing.length ? 1 : 0);
}

Place place_in(const Machine& machine, const Frame& frame, std::size_t step);
Place end_of(const Trace& trace);
std::uint64_t whole_frames_before(const Trace& trace, const Place& place);

// The first place that `position` names; nothing if the run never gets there.
std::optional<Place> find_place(const Trace& trace, Position position);

// The same, later than `earlier`.
std::optional<Place> find_place_after(const Trace& trace, Position position, const Place& earlier);

// The first place of a position as the user typed it. Throws if the run never gets there.
Place place_named(const Trace& trace, std::string_view position);

}  // namespace latchtrace
