#include "workflows/hunt/places.hpp"

#include "workflows/hunt/code_map.hpp"

namespace latchtrace::hunt {

namespace {

constexpr unsigned region_shift = 3;  // a region of pixels is then a character
constexpr std::size_t visit_slots = std::size_t{1} << 23U;

}  // namespace

Places::Places(const Variables& variables, const Coordinates& coordinates)
    : variables_(variables), coordinates_(coordinates), visits_(visit_slots) {}

std::uint64_t Places::spot(const Values& values, unsigned shift) const {
  std::uint64_t digest = shift;
  for (const std::size_t number : coordinates_.numbers()) {
    if (number < values.size()) digest += mixed(number, values[number] >> shift);
  }
  return digest;
}

// Each slow variable counts by itself, as their combinations would be endless. How many have left
// their first values tells a player with both keys from one with either.
bool Places::is_new(std::uint64_t place, const Values& values, Lateness lateness) {
  bool is_new = false;
  const auto mark = [&](std::uint64_t circumstance) {
    Lateness& visit = visits_[mixed(place, circumstance) % visit_slots];
    visited_ += visit.is_never() ? 1 : 0;
    is_new |= lateness.improves(visit);
  };
  std::uint64_t moved = 0;
  for (std::size_t number = 0; number < values.size(); ++number) {
    if (!variables_.is_slow(number)) continue;
    mark(mixed(number, values[number]));
    moved += values[number] != variables_.first_value(number) ? 1 : 0;
  }
  mark(moved);
  return is_new;
}

Places::News Places::visit(const Values& values, Lateness lateness) {
  if (coordinates_.numbers().empty()) return News::None;
  // In a table that is too full, nothing would ever be new.
  if (visited_ > visit_slots / 2) {
    std::ranges::fill(visits_, Lateness());
    visited_ = 0;
  }
  const bool new_region = is_new(spot(values, region_shift), values, lateness);
  const bool new_spot = is_new(spot(values, 0), values, lateness);
  return new_region ? News::Region : new_spot ? News::Spot : News::None;
}

std::optional<std::uint64_t> Places::exact_spot(const Values& values) const {
  return coordinates_.numbers().empty() ? std::nullopt : std::optional(spot(values, 0));
}

std::optional<std::uint64_t> Places::wide_region(const Values& values) const {
  return coordinates_.numbers().empty() ? std::nullopt
                                        : std::optional(spot(values, region_shift + 1));
}

std::uint64_t Places::area(const Values& values) const { return spot(values, region_shift + 3); }

bool Places::is_reached_sooner(const Values& values, std::uint64_t from, std::uint64_t frames) {
  constexpr std::uint64_t longest_effect = 500;
  constexpr std::uint64_t frames_that_count = 12;
  constexpr std::size_t most_pairs = 100'000;
  const std::optional<std::uint64_t> to = wide_region(values);
  if (!to || frames > longest_effect) return false;
  if (quickest_.size() >= most_pairs) quickest_.clear();
  const auto [quickest, is_first] = quickest_.try_emplace(mixed(from, *to), frames);
  if (!is_first && frames + frames_that_count > quickest->second) return false;
  quickest->second = frames;
  return true;
}

std::uint64_t Places::situation(const Values& values) const {
  std::uint64_t digest = spot(values, 0);
  for (std::size_t number = 0; number < values.size(); ++number) {
    if (variables_.is_slow(number)) digest += mixed(number, mixed(values[number], 0));
  }
  return digest;
}

}  // namespace latchtrace::hunt
