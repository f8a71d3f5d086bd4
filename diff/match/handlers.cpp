#include "diff/match/handlers.hpp"

#include <cstdlib>

namespace latchtrace::match {

namespace {

constexpr Cycle frames_overdue = 3;
constexpr std::size_t most_waiting = 1U << 16U;
constexpr std::size_t search_depth = 16;

// Another emulator's log does not say which source interrupted.
bool same_source(const HandlerEntry& a, const HandlerEntry& b) {
  if (a.sources == 0 || b.sources == 0) return true;
  return a.vector == b.vector && (a.sources & b.sources) != 0;
}

}  // namespace

std::uint32_t HandlerMatcher::source_of(const HandlerEntry& handler_entry) {
  return std::uint32_t{handler_entry.vector} << 16U |
         (handler_entry.sources & -handler_entry.sources);
}

std::optional<HandlerMatcher::Match> HandlerMatcher::next(Both<Cycle> now) {
  for (const Side side : both_sides) {
    const std::deque<HandlerEntry>& waiting = runs_[side].handler_entries;
    if (!waiting.empty() && waiting.front().cycle <= surplus_before_[side]) {
      return take_lone(side, 0, true);
    }
  }
  std::optional<Match> match = next_pair(now);
  return match ? match : next_overdue(now);
}

std::optional<HandlerMatcher::Match> HandlerMatcher::next_pair(Both<Cycle> now) {
  std::deque<HandlerEntry>& in_a = runs_.a.handler_entries;
  std::deque<HandlerEntry>& in_b = runs_.b.handler_entries;
  for (std::size_t i = 0; i < std::min(in_a.size(), search_depth); ++i) {
    for (std::size_t j = 0; j < std::min(in_b.size(), search_depth); ++j) {
      if (!same_source(in_a[i], in_b[j])) continue;
      const Both<Cycle> times{in_a[i].cycle, in_b[j].cycle};
      const auto [entry, is_new] = rhythms_.try_emplace(source_of(in_a[i]));
      Rhythm& rhythm = entry->second;
      // One run missed an interrupt if pairing these breaks the rhythm and the main programs' step.
      const Cycle period = std::min(times.a - rhythm.last.a, times.b - rhythm.last.b);
      const Cycle jump = (times.b - times.a) - (rhythm.last.b - rhythm.last.a);
      const Cycle skew = (times.b - times.a) - (now.b - now.a);
      if (!is_new && period > 0 && (jump > 0) == (skew > 0) &&
          std::min(std::abs(jump), std::abs(skew)) > period * 3 / 4 &&
          std::abs(times.b - times.a - frame_lag_) > period * 3 / 4) {
        return jump > 0 ? take_lone(Side::A, i, true) : take_lone(Side::B, j, true);
      }
      const Match match{.handler_entries = {in_a[i], in_b[j]}};
      in_a.erase(in_a.begin() + i);
      in_b.erase(in_b.begin() + j);
      rhythm = {times, {in_a.size() + 2, in_b.size() + 2}};
      return match;
    }
  }
  return std::nullopt;
}

std::optional<HandlerMatcher::Match> HandlerMatcher::next_overdue(Both<Cycle> now) {
  for (const Side side : both_sides) {
    const std::deque<HandlerEntry>& waiting = runs_[side].handler_entries;
    if (waiting.empty()) continue;
    const auto rhythm = rhythms_.find(source_of(waiting.front()));
    const bool known = rhythm != rhythms_.end();
    const Both<Cycle> then = known ? rhythm->second.last : now;
    const Cycle due = waiting.front().cycle + frames_overdue * runs_[side].machine.frame_clocks();
    const bool overdue =
        now[side] > due && now[other(side)] - (then[other(side)] - then[side]) > due;
    if (!overdue && waiting.size() < most_waiting) continue;
    const bool excused = !overdue || (known && rhythm->second.unmatched[side] > 0);
    if (known && overdue && excused) --rhythm->second.unmatched[side];
    return take_lone(side, 0, excused);
  }
  return std::nullopt;
}

HandlerMatcher::Match HandlerMatcher::take_lone(Side side, std::size_t index, bool excused) {
  std::deque<HandlerEntry>& waiting = runs_[side].handler_entries;
  Match match{.excused = excused};
  match.handler_entries[side] = waiting[index];
  waiting.erase(waiting.begin() + index);
  return match;
}

void HandlerMatcher::note_wait_ended(Both<Cycle> now) {
  const Cycle frame = runs_.a.machine.frame_clocks();
  const Cycle change = now.b - now.a - frame_lag_;
  const Cycle frames = (std::abs(change) + frame / 2) / frame;
  if (std::abs(std::abs(change) - frames * frame) > frame / 16) return;
  if (frames == 0) return;
  frame_lag_ += (change > 0 ? frames : -frames) * frame;
  const Side later = change > 0 ? Side::B : Side::A;
  surplus_before_[later] = now[later];
}

}  // namespace latchtrace::match
