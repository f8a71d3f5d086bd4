#include "replayer/navigator.hpp"

#include <algorithm>

#include "replayer/queries/call_stack.hpp"
#include "replayer/queries/latch_history.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace {

namespace {

bool is_return(const isa::Instruction& instruction) {
  return instruction.flow == isa::Flow::Return || instruction.flow == isa::Flow::InterruptReturn;
}

// Searches one chunk after another, from the one that holds `limit` to the first. `search` gives
// the last match in a part of a frame.
template <class Search>
std::optional<Spot> last_match_before(const Trace& trace, const Place& limit, Search search) {
  Place end = limit;
  for (std::size_t chunk = chunk_of_frame(trace, limit.frame) + 1; chunk-- > 0;) {
    const Place start{.frame = trace.chunks()[chunk].first_frame};
    std::optional<Spot> found;
    for_each_part(trace, {start, end}, {}, [&](const FramePart& part) {
      if (const auto step = search(part)) found = Spot{part.frame.number, *step};
    });
    if (found) return found;
    end = start;
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const Frame> Navigator::frame(std::uint64_t number) {
  constexpr std::size_t frames_kept = 8;
  const std::size_t chunk = chunk_of_frame(trace_, number);
  if (recent_.empty() || number < recent_.front()->number ||
      trace_.chunks()[chunk].first_frame > recent_.back()->number + 1) {
    reader_.emplace(trace_, chunk);
    recent_.clear();
  }
  while (recent_.empty() || recent_.back()->number < number) {
    auto next = std::make_shared<Frame>();
    if (!reader_ || !reader_->next(*next)) fail("{}: it has no frame {}", trace_.name(), number);
    recent_.push_back(std::move(next));
    if (recent_.size() > frames_kept) recent_.pop_front();
  }
  return recent_[number - recent_.front()->number];
}

const KnownStep& Navigator::known(Spot spot) {
  const auto holder = frame(spot.frame);
  return instructions_.of(*holder, holder->steps[spot.step]);
}

Place Navigator::place(Spot spot) {
  return place_in(trace_.machine(), *frame(spot.frame), spot.step);
}

std::optional<Spot> Navigator::spot_at(const Place& place) {
  const Spot spot{place.frame, place.step};
  return place.is_end ? step(spot, Direction::Backwards) : spot;
}

std::optional<Spot> Navigator::spot_of_instruction(std::uint64_t number) {
  const Position position{Position::Kind::Instruction, number};
  if (!recent_.empty() && recent_.front()->first_instruction <= number) {
    for (const auto& decoded : recent_) {
      if (const auto step = find_step(*decoded, position)) return Spot{decoded->number, *step};
    }
  }
  const std::optional<Place> found = find_place(trace_, position);
  return found ? spot_at(*found) : std::nullopt;
}

std::optional<Spot> Navigator::step(Spot from, Direction direction) {
  if (direction == Direction::Backwards) {
    while (from.step == 0) {
      if (from.frame-- == 0) return std::nullopt;
      from.step = frame(from.frame)->steps.size();
    }
    return Spot{from.frame, from.step - 1};
  }
  for (++from.step; from.step >= frame(from.frame)->steps.size(); from.step = 0) {
    if (++from.frame == trace_.summary().frames) return std::nullopt;
  }
  return from;
}

std::optional<Spot> Navigator::step_over(Spot from, Direction direction) {
  if (direction == Direction::Backwards) {
    const std::optional<Spot> previous = step(from, direction);
    if (!previous || !is_return(known(*previous).instruction)) return previous;
    return call_of(*previous).value_or(*previous);
  }
  const bool enters = known(from).instruction.flow == isa::Flow::Call ||
                      frame(from.frame)->steps[from.step].kind == StepKind::Interrupt;
  return enters ? after_return(from, Returning::FromThisCall) : step(from, direction);
}

std::optional<Spot> Navigator::step_out(Spot from, Direction direction) {
  return direction == Direction::Forwards ? after_return(from, Returning::FromThisRoutine)
                                          : call_of(from);
}

std::optional<Spot> Navigator::after_return(Spot from, Returning returning) {
  CallTracker tracker(trace_.header());
  for (std::optional<Spot> at = from; at; at = step(*at, Direction::Forwards)) {
    const isa::Instruction instruction = known(*at).instruction;
    const bool counts = returning == Returning::FromThisCall || tracker.calls().empty();
    tracker.follow(*frame(at->frame), at->step);
    if (is_return(instruction) && tracker.calls().empty() && counts) {
      return step(*at, Direction::Forwards);
    }
  }
  return std::nullopt;
}

std::optional<Spot> Navigator::call_of(Spot inside) {
  const Place here = place(inside);
  const std::vector<Call> calls = call_stack_at(trace_, here);
  if (calls.empty()) return std::nullopt;
  const Call& call = calls.front();
  return last_match_before(trace_, here, [&](const FramePart& part) -> std::optional<std::size_t> {
    for (std::size_t i = part.end_step; i-- > 0;) {
      const Step& candidate = part.frame.steps[i];
      const bool matches = call.cycle != 0 ? part.frame.cycle_of(candidate.offset) == call.cycle
                                           : candidate.kind == StepKind::Instruction;
      if (matches && candidate.pc == call.site) return i;
    }
    return std::nullopt;
  });
}

std::optional<Spot> Navigator::latch_read(Spot from, Direction direction) {
  LatchHistory history(trace_.header());
  const auto reads_in = [&](const Frame& whole) {
    std::vector<std::size_t> steps;
    for (const LatchEvent& event : history.events_of(whole)) {
      if (event.kind == LatchEvent::Kind::Read && event.step) steps.push_back(*event.step);
    }
    return steps;
  };
  if (direction == Direction::Backwards) {
    return last_match_before(trace_, place(from), [&](const FramePart& part) {
      const std::vector<std::size_t> reads = reads_in(part.frame);
      const auto later = std::ranges::lower_bound(reads, part.end_step);
      return later == reads.begin() ? std::nullopt : std::optional(*std::prev(later));
    });
  }
  for (std::uint64_t number = from.frame; number < trace_.summary().frames; ++number) {
    for (const std::size_t read : reads_in(*frame(number))) {
      if (Spot{number, read} > from) return Spot{number, read};
    }
  }
  return std::nullopt;
}

}  // namespace latchtrace
