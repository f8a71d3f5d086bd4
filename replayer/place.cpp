#include "replayer/place.hpp"

#include <algorithm>

#include "analysis/frame_cache.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "recorder/record.hpp"

namespace latchtrace {

namespace {

// The run stopped just before these, so no step of it answers to them.
bool names_the_end(const Trace& trace, Position position) {
  const Summary& summary = trace.summary();
  switch (position.kind) {
    case Position::Kind::Execute:
      return position.value == summary.stop.pc;
    case Position::Kind::Write:
      return false;
    case Position::Kind::Frame:
      return position.value < summary.frames ||
             (position.value == summary.frames && ends_with_a_whole_frame(summary.stop));
    case Position::Kind::Cycle:
      return position.value <= summary.cycles;
    case Position::Kind::Instruction:
      return position.value == summary.instructions;
  }
  return false;
}

}  // namespace

Place place_in(const Machine& machine, const Frame& frame, std::size_t step) {
  const bool exists = step < frame.steps.size();
  const std::uint32_t offset = exists ? frame.steps[step].offset : frame.end_offset;
  const auto earlier = std::span(frame.steps).first(step);
  return {.frame = frame.number,
          .step = step,
          .instruction = frame.first_instruction +
                         std::ranges::count(earlier, StepKind::Instruction, &Step::kind),
          .cycle = frame.cycle_of(offset),
          .beam = machine.beam(frame.timing, offset),
          .beam_frame = beam_frame_at(frame, offset),
          .pc = exists ? frame.steps[step].pc : 0};
}

Place end_of(const Trace& trace) {
  Place end;
  if (!trace.chunks().empty()) {
    FrameReader reader(trace, trace.chunks().size() - 1);
    Frame frame;
    while (reader.next(frame) && frame.number + 1 < trace.summary().frames) continue;
    end = place_in(trace.machine(), frame, frame.steps.size());
  }
  end.pc = trace.summary().stop.pc;
  end.is_end = true;
  return end;
}

std::uint64_t whole_frames_before(const Trace& trace, const Place& place) {
  return place.frame + (place.is_end && ends_with_a_whole_frame(trace.summary().stop) ? 1 : 0);
}

std::optional<Place> find_place(const Trace& trace, Position position) {
  if (const std::optional<std::size_t> chunk = trace.chunk_for(position)) {
    FrameReader reader(trace, *chunk);
    for (Frame frame; reader.next(frame);) {
      if (const auto step = find_step(frame, position)) {
        return place_in(trace.machine(), frame, *step);
      }
    }
  }
  if (names_the_end(trace, position)) return end_of(trace);
  return std::nullopt;
}

std::optional<Place> find_place_after(const Trace& trace, Position position, const Place& earlier) {
  if (earlier.is_end) return std::nullopt;
  FrameReader reader(trace, chunk_with_frame(trace, earlier.frame));
  for (Frame frame; reader.next(frame);) {
    if (frame.number < earlier.frame) continue;
    if (frame.number > earlier.frame) {
      if (const auto step = find_step(frame, position))
        return place_in(trace.machine(), frame, *step);
      continue;
    }
    const std::size_t skipped = std::min(earlier.step + 1, frame.steps.size());
    Frame rest = frame;
    rest.first_instruction = place_in(trace.machine(), frame, skipped).instruction;
    rest.steps.resize(std::shift_left(rest.steps.begin(), rest.steps.end(), skipped) -
                      rest.steps.begin());
    if (const auto step = find_step(rest, position)) {
      return place_in(trace.machine(), frame, skipped + *step);
    }
  }
  return std::nullopt;
}

Place place_named(const Trace& trace, std::string_view position) {
  if (const auto place = find_place(trace, parse_position(position, trace.header()))) return *place;
  const Summary& summary = trace.summary();
  fail("{}: the run never reaches '{}'; it has {} frames, {} cycles and {} instructions",
       trace.name(), printable(position), summary.frames, summary.cycles, summary.instructions);
}

}  // namespace latchtrace
