#include "replayer/navigator.hpp"

#include <algorithm>

#include "analysis/call_stack.hpp"
#include "analysis/frame_cache.hpp"
#include "analysis/latch_history.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace {

namespace {

bool is_return(const isa::Instruction& instruction) {
  return instruction.flow == isa::Flow::Return || instruction.flow == isa::Flow::InterruptReturn;
}

// Searches one chunk after another, from the one that holds `limit` to the first. `search` gives
// the last match in a part of a frame.
template <class Search>
std::optional<Moment> last_match_before(const Trace& trace, const Place& limit, CancelToken cancel,
                                        Search search) {
  Place end = limit;
  for (std::size_t chunk = chunk_with_frame(trace, limit.frame) + 1; chunk-- > 0;) {
    const Place start{.frame = trace.chunks()[chunk].first_frame};
    std::optional<Moment> found;
    for_each_part(trace, {start, end}, {.cancel = cancel}, [&](const FramePart& part) {
      if (const auto step = search(part)) found = Moment{part.frame.number, *step};
    });
    if (found) return found;
    end = start;
  }
  return std::nullopt;
}

}  // namespace

SharedFrame Navigator::frame(std::uint64_t number) {
  SharedFrame found = frames_.get(number);
  if (!found) fail("{}: it has no frame {}", trace_.name(), number);
  return found;
}

const KnownStep& Navigator::known(Moment moment) {
  const auto holder = frame(moment.frame());
  return instructions_.of(*holder, holder->steps[moment.step()]);
}

Place Navigator::place(Moment moment) {
  return place_in(trace_.machine(), *frame(moment.frame()), moment.step());
}

std::optional<Moment> Navigator::moment_at(const Place& place) {
  return place.is_end ? step(place.moment(), Direction::Backwards) : place.moment();
}

std::optional<Moment> Navigator::moment_of_instruction(std::uint64_t number) {
  const Position position{Position::Kind::Instruction, number};
  const auto& recent = frames_.recent().frames();
  if (!recent.empty() && recent.front()->first_instruction <= number) {
    for (const auto& decoded : recent) {
      if (const auto step = find_step(*decoded, position)) return Moment{decoded->number, *step};
    }
  }
  const std::optional<Place> found = find_place(trace_, position);
  return found ? moment_at(*found) : std::nullopt;
}

std::optional<Moment> Navigator::step(Moment from, Direction direction) {
  std::uint64_t number = from.frame();
  std::size_t index = from.step();
  if (direction == Direction::Backwards) {
    while (index == 0) {
      if (number-- == 0) return std::nullopt;
      index = frame(number)->steps.size();
    }
    return Moment{number, index - 1};
  }
  for (++index; index >= frame(number)->steps.size(); index = 0) {
    if (++number == trace_.summary().frames) return std::nullopt;
  }
  return Moment{number, index};
}

std::optional<Moment> Navigator::step_over(Moment from, Direction direction) {
  if (direction == Direction::Backwards) {
    const std::optional<Moment> previous = step(from, direction);
    if (!previous || !is_return(known(*previous).instruction)) return previous;
    return call_of(*previous).value_or(*previous);
  }
  const bool enters = known(from).instruction.flow == isa::Flow::Call ||
                      frame(from.frame())->steps[from.step()].kind == StepKind::Interrupt;
  return enters ? after_return(from, Returning::FromThisCall) : step(from, direction);
}

std::optional<Moment> Navigator::step_out(Moment from, Direction direction) {
  return direction == Direction::Forwards ? after_return(from, Returning::FromThisRoutine)
                                          : call_of(from);
}

std::optional<Moment> Navigator::after_return(Moment from, Returning returning) {
  CallTracker tracker(trace_.header());
  for (std::optional<Moment> at = from; at; at = step(*at, Direction::Forwards)) {
    cancel_.throw_if_requested();
    const isa::Instruction instruction = known(*at).instruction;
    const bool counts = returning == Returning::FromThisCall || tracker.calls().empty();
    tracker.follow(*frame(at->frame()), at->step());
    if (is_return(instruction) && tracker.calls().empty() && counts) {
      return step(*at, Direction::Forwards);
    }
  }
  return std::nullopt;
}

std::optional<Moment> Navigator::call_of(Moment inside) {
  const Place here = place(inside);
  const std::vector<Call> calls = call_stack_at(trace_, here.moment_with_pc());
  if (calls.empty()) return std::nullopt;
  const Call& call = calls.front();
  return last_match_before(
      trace_, here, cancel_, [&](const FramePart& part) -> std::optional<std::size_t> {
        for (std::size_t i = part.end_step; i-- > 0;) {
          const Step& candidate = part.frame.steps[i];
          const bool matches = call.cycle != 0 ? part.frame.cycle_of(candidate.offset) == call.cycle
                                               : candidate.kind == StepKind::Instruction;
          if (matches && candidate.pc == call.site) return i;
        }
        return std::nullopt;
      });
}

std::optional<Moment> Navigator::latch_read(Moment from, Direction direction) {
  LatchHistory history(trace_.header());
  const auto reads_in = [&](const Frame& whole) {
    std::vector<std::size_t> steps;
    for (const LatchEvent& event : history.events_of(whole)) {
      if (event.kind == LatchEvent::Kind::Read && event.step) steps.push_back(*event.step);
    }
    return steps;
  };
  if (direction == Direction::Backwards) {
    return last_match_before(trace_, place(from), cancel_, [&](const FramePart& part) {
      const std::vector<std::size_t> reads = reads_in(part.frame);
      const auto later = std::ranges::lower_bound(reads, part.end_step);
      return later == reads.begin() ? std::nullopt : std::optional(*std::prev(later));
    });
  }
  for (std::uint64_t number = from.frame(); number < trace_.summary().frames; ++number) {
    cancel_.throw_if_requested();
    for (const std::size_t read : reads_in(*frame(number))) {
      if (Moment{number, read} > from) return Moment{number, read};
    }
  }
  return std::nullopt;
}

}  // namespace latchtrace
