#include "replayer/stretch.hpp"

#include "analysis/frame_cache.hpp"
#include "base/text.hpp"
#include "schemas/read_ahead.hpp"

namespace latchtrace {

Stretch stretch_named(const Trace& trace, std::string_view from, std::string_view to) {
  Stretch stretch;
  if (!from.empty()) stretch.from = place_named(trace, from);
  if (to.empty()) return stretch;

  const Position end = parse_position(to, trace.header());
  stretch.to = find_place(trace, end);
  if (!stretch.from || !stretch.to) return stretch;
  const auto order = [](const Place& place) { return std::pair(place.frame, place.step); };
  const bool is_event = end.kind == Position::Kind::Execute || end.kind == Position::Kind::Write;
  if (is_event && order(*stretch.to) <= order(*stretch.from)) {
    stretch.to = find_place_after(trace, end, *stretch.from);
  } else if (order(*stretch.to) < order(*stretch.from)) {
    fail("{}: '{}' comes before '{}'", trace.name(), printable(to), printable(from));
  }
  return stretch;
}

void for_each_part(const Trace& trace, const Stretch& stretch, const Progress& progress,
                   const std::function<void(const FramePart&)>& visit) {
  const Place from = stretch.from.value_or(Place{});
  const Place to = stretch.to.value_or(Place{.frame = trace.summary().frames, .is_end = true});
  if (trace.chunks().empty()) return;

  ReadAhead reader(trace, chunk_with_frame(trace, from.frame));
  for (Frame frame; reader.next(frame) && frame.number <= to.frame;) {
    progress.cancel.throw_if_requested();
    if (frame.number < from.frame) continue;
    FramePart part{.frame = frame, .end_step = frame.steps.size()};
    if (frame.number == from.frame && from.step > 0) {
      part.first_step = from.step;
      part.first_offset = from.cycle - frame.timing.origin;
    }
    if (frame.number == to.frame && !to.is_end) {
      if (to.step == 0 && to.frame > from.frame) break;
      part.end_step = to.step;
      part.end_offset = to.cycle - frame.timing.origin;
    }
    visit(part);
    progress.report(frame.number - from.frame, to.frame - from.frame);
  }
}

}  // namespace latchtrace
