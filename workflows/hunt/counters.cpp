#include "workflows/hunt/counters.hpp"

namespace latchtrace::hunt {

namespace {

// Chance gives any variable as many.
constexpr std::uint32_t steps_that_say_nothing = 2;

}  // namespace

void Counters::note(std::span<const StreakStep> steps, std::uint32_t frame) {
  if (!steps.empty()) all_.resize(std::max(all_.size(), steps.back().variable + 1));
  for (const auto& [number, streak, broke] : steps) {
    Counter& counter = all_[number];
    counter.starts_over |= broke > steps_that_say_nothing;
    if (frame - streak.began >= frames_of_a_lasting_streak)
      counter.longest = std::max(counter.longest, streak.length());
  }
}

// Where input earns nothing, as in a demonstration, even a score seems a clock. That counts less.
void Counters::compare(const Streaks& before, const Streaks& still, const Streaks& played,
                       const Way& way) {
  const auto foot = std::make_shared<const Way>(way);
  std::vector<std::size_t> unearned;
  bool is_steered = false;
  for (std::size_t number = 0; number < all_.size(); ++number) {
    const Streak was = before.of(number);
    const Streak with = played.of(number);
    const Streak without = still.of(number);
    const bool has_lasted =
        was.length() <= 1 || (with.began == was.began && without.began == was.began);
    if (!has_lasted || (with.steps == was.steps && without.steps == was.steps)) continue;
    Counter& counter = all_[number];
    if (with.length() <= without.length() && without.steps != was.steps) {
      unearned.push_back(number);
      continue;
    }
    ++counter.earned;
    is_steered |= counter.longest > steps_that_say_nothing;
    // The soonest at which a streak is under way.
    const std::uint32_t height = std::min(with.length(), steps_that_say_nothing + 1);
    if (counter.foot &&
        std::pair(height, counter.foot->length()) <= std::pair(counter.foot_height, way.length()))
      continue;
    counter.foot = foot;
    counter.foot_height = height;
  }
  for (const std::size_t number : unearned) all_[number].unearned += is_steered ? 2 : 1;
}

double Counters::Counter::promise() const {
  constexpr std::uint32_t most_steps_counted = 64;
  constexpr double if_it_never_starts_over = 0.4;
  if (!foot || longest <= steps_that_say_nothing) return 0;
  const double skill = earned / (earned + unearned + 2.0);
  const double freshness = 4 / (4.0 + fatigue);
  return std::min(longest, most_steps_counted) * (starts_over ? 1 : if_it_never_starts_over) *
         skill * skill * freshness * freshness;
}

std::optional<Counters::Choice> Counters::take() {
  const auto best = std::ranges::max_element(all_, {}, &Counter::promise);
  if (best == all_.end() || best->promise() == 0) return std::nullopt;
  return Choice{static_cast<std::size_t>(best - all_.begin()), *std::exchange(best->foot, nullptr),
                best->climbs++};
}

void Counters::note_climb(std::size_t counter, bool rose) {
  constexpr unsigned fatigue_of_a_failure = 6;
  all_[counter].fatigue += rose ? 2 : fatigue_of_a_failure;
}

}  // namespace latchtrace::hunt
