#include "tests/mutation/oracle/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace latchtrace::oracle {

namespace {

// In frames. Edits move a store by some lines; one that moves by most of a frame missed its turn.
constexpr double same_moment = 0.125;
constexpr double another_frame = 0.75;
// A value that a sound register holds for less time may be only a step towards the next.
constexpr double lasting = 0.25;

// A raster effect wanders by the length of an instruction or a poll: less than a third of a row.
constexpr std::size_t wander_share = 3;

std::size_t pixels_apart(const PixelRow& a, const PixelRow& b) {
  if (a == b) return 0;
  std::size_t count = 0;
  for (std::size_t x = 0; x < a.size(); ++x) count += a[x] != b[x] ? 1 : 0;
  return count;
}

enum class PixelChange : std::uint8_t { None, Raced, Late, Changed };

// Two runs, on the first one's clock.
class Overlap {
 public:
  Overlap(const Film& a, const Film& b) : a_(a), b_(b) {
    if (a.begin_frame && b.begin_frame) lag_ = *b.begin_frame - *a.begin_frame;
    begin_ = a.begin_frame.value_or(0);
    end_ = std::min(std::ssize(a.stills), std::ssize(b.stills) - lag_);
  }

  void compare_pictures(Comparison& result) const {
    result.lag = lag_;
    bool same_timing = lag_ == 0;
    for (std::int64_t frame = lag_ == 0 ? 0 : begin_ + 1; frame < end_; ++frame) {
      same_timing = same_timing && a_.stills[frame].step_times == b_.stills[frame].step_times;
      PixelChange change = change_in(frame);
      if (change == PixelChange::None) continue;
      if (frame <= begin_) change = PixelChange::Late;
      if (same_timing) change = PixelChange::Changed;
      result.changed_frames += change == PixelChange::Changed ? 1 : 0;
      result.late_frames += change == PixelChange::Late ? 1 : 0;
      result.raced_frames += change == PixelChange::Raced ? 1 : 0;
    }
  }

  [[nodiscard]] Agreement sound() const {
    const Agreement heard = agreement(lasting_values(a_.sound), lasting_values(b_.sound));
    const Agreement written = agreement(a_.sound_writes, b_.sound_writes);
    return std::max(heard, std::min(written, Agreement::Doubtful));
  }

  // Reads correspond for as long as they come at the same moments.
  [[nodiscard]] Agreement collisions() const {
    Agreement worst = Agreement::Same;
    for_each_register(a_.latch_reads, b_.latch_reads, [&](const auto& ours, const auto& theirs) {
      for (std::size_t n = 0; n < std::min(ours.size(), theirs.size()); ++n) {
        if (distance(ours[n], theirs[n]) > same_moment) {
          worst = std::max(worst, Agreement::Doubtful);
          return;
        }
        if (ours[n].value != theirs[n].value) worst = Agreement::Different;
      }
    });
    return worst;
  }

 private:
  [[nodiscard]] PixelChange change_in(std::int64_t frame) const {
    const Still& ours = a_.stills[frame];
    const Still& theirs = b_.stills[frame + lag_];
    PixelChange worst = PixelChange::None;
    for (std::size_t y = 0; y < ours.rows.size() && worst != PixelChange::Changed; ++y) {
      if (*ours.rows[y] == *theirs.rows[y]) continue;
      const bool is_raced =
          ours.raced_rows.contains(y) && theirs.raced_rows.contains(y) &&
          pixels_apart(*ours.rows[y], *theirs.rows[y]) <= ours.rows[y]->size() / wander_share;
      worst = std::max(worst, is_raced ? PixelChange::Raced : change_in(frame, y));
    }
    return worst;
  }

  // A pixel is late if both runs go from one colour to another, and only one has done so yet.
  [[nodiscard]] PixelChange change_in(std::int64_t frame, std::size_t y) const {
    if (frame <= begin_ || frame + 1 == end_) return PixelChange::Late;
    const auto colours = [&](std::int64_t at, std::size_t x) {
      return std::minmax((*a_.stills[at].rows[y])[x], (*b_.stills[at + lag_].rows[y])[x]);
    };
    for (std::size_t x = 0; x < a_.stills[frame].rows[y]->size(); ++x) {
      const auto now = colours(frame, x);
      if (now.first == now.second) continue;
      const auto before = colours(frame - 1, x);
      const auto after = colours(frame + 1, x);
      const bool is_late = before.first == before.second && after.first == after.second &&
                           std::minmax(before.first, after.first) == now;
      if (!is_late) return PixelChange::Changed;
    }
    return PixelChange::Late;
  }

  static Signals lasting_values(const Signals& signals) {
    Signals kept;
    for (const auto& [reg, changes] : signals) {
      std::uint64_t held = 0;
      for (std::size_t n = 0; n < changes.size(); ++n) {
        const bool lasts =
            n + 1 == changes.size() || changes[n + 1].time - changes[n].time >= lasting;
        if (!lasts || changes[n].value == held) continue;
        held = changes[n].value;
        kept[reg].push_back(changes[n]);
      }
    }
    return kept;
  }

  static void for_each_register(Signals a, Signals b, const auto& visit) {
    for (const auto& signal : b) a[signal.first];
    for (const auto& [reg, ours] : a) visit(ours, b[reg]);
  }

  // Both count from the end of their set-up, whose own pace is free.
  [[nodiscard]] double time_in_a(TimedValue event) const {
    return std::max(event.time, a_.begin_frame ? static_cast<double>(begin_ + 1) : 0);
  }
  [[nodiscard]] double time_in_b(TimedValue event) const {
    return time_in_a({event.time - static_cast<double>(lag_)});
  }
  [[nodiscard]] double distance(TimedValue ours, TimedValue theirs) const {
    return std::abs(time_in_a(ours) - time_in_b(theirs));
  }

  [[nodiscard]] Agreement agreement(const Signals& a, const Signals& b) const {
    // The other run's partner of a change in the last frame may lie past its end.
    const auto last_frame = static_cast<double>(end_ - 1);
    Agreement worst = Agreement::Same;
    for_each_register(a, b, [&](const auto& ours, const auto& theirs) {
      for (std::size_t n = 0;; ++n) {
        const bool we_have = n < ours.size() && time_in_a(ours[n]) < last_frame;
        const bool they_have = n < theirs.size() && time_in_b(theirs[n]) < last_frame;
        if (!we_have && !they_have) return;
        if (n >= ours.size() || n >= theirs.size() || ours[n].value != theirs[n].value ||
            distance(ours[n], theirs[n]) > another_frame) {
          worst = Agreement::Different;
          return;
        }
        if (distance(ours[n], theirs[n]) > same_moment)
          worst = std::max(worst, Agreement::Doubtful);
      }
    });
    return worst;
  }

  const Film& a_;
  const Film& b_;
  std::int64_t lag_ = 0;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
};

void count_pixels(const Film& a, const Film& b, Comparison& result) {
  for (std::size_t frame = 0; frame < std::min(a.stills.size(), b.stills.size()); ++frame) {
    const std::uint64_t before = result.pixels;
    for (std::size_t y = 0; y < a.stills[frame].rows.size(); ++y) {
      result.pixels += pixels_apart(*a.stills[frame].rows[y], *b.stills[frame].rows[y]);
    }
    result.frames += result.pixels != before ? 1 : 0;
  }
}

// A run that lags has drawn fewer by the end.
bool same_random_numbers(const Film& a, const Film& b) {
  return std::ranges::all_of(a.random_numbers, [&](const auto& site) {
    const auto theirs = b.random_numbers.find(site.first);
    if (theirs == b.random_numbers.end()) return true;
    const auto ends = std::ranges::mismatch(site.second, theirs->second);
    return ends.in1 == site.second.end() || ends.in2 == theirs->second.end();
  });
}

}  // namespace

Comparison compare(const Film& a, const Film& b) {
  Comparison result;
  count_pixels(a, b, result);
  const Overlap overlap(a, b);
  overlap.compare_pictures(result);
  result.sound = overlap.sound();
  result.collisions = overlap.collisions();
  if (a.end != b.end) {
    result.end = Agreement::Different;
  } else if (a.stills.size() != b.stills.size()) {
    result.end = Agreement::Doubtful;
  }
  result.same_random_numbers = same_random_numbers(a, b);
  result.refused = b.refused;
  return result;
}

}  // namespace latchtrace::oracle
