#include "workflows/hunt/places.hpp"

#include "workflows/hunt/code_map.hpp"

namespace latchtrace::hunt {

namespace {

constexpr std::size_t most_coordinates = 6;  // two words, and a copy of their low bytes
constexpr int least_evidence = 2;
constexpr unsigned region_shift = 3;  // a region of pixels is then a character
constexpr std::size_t visit_slots = std::size_t{1} << 24U;

}  // namespace

Places::Places(const Variables& variables) : variables_(variables), visits_(visit_slots) {}

void Places::learn(std::size_t control, const Values& with, const Values& without) {
  for (std::size_t number = 0; number < std::min(with.size(), without.size()); ++number) {
    const auto change = static_cast<std::int8_t>(with[number] - without[number]);
    if (change == 0) continue;
    Response& response = responses_[number][control];
    ++(change > 0 ? response.rises : response.falls);
  }
}

// A coordinate rises with one control and falls with another. A count of steps only rises, and a
// random number goes either way with each.
void Places::choose_coordinates() {
  // Each new choice makes every place new, so they come ever more seldom.
  if (++rounds_ < next_choice_) return;
  next_choice_ = rounds_ + rounds_ / 4;
  std::vector<std::pair<int, std::size_t>> ranked;
  for (const auto& [number, by_control] : responses_) {
    Response steady;
    int contrary = 0;
    for (const auto& [control, response] : by_control) {
      steady.rises = std::max(steady.rises, response.rises - response.falls);
      steady.falls = std::max(steady.falls, response.falls - response.rises);
      contrary += std::min(response.rises, response.falls);
    }
    const int evidence = std::min(steady.rises, steady.falls) - contrary;
    if (evidence >= least_evidence && !variables_.is_scratch(number))
      ranked.emplace_back(-evidence, number);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most_coordinates));
  coordinates_.clear();
  for (const auto& [evidence, number] : ranked) coordinates_.push_back(number);
}

bool Places::is_moved_by(std::size_t control) const {
  return std::ranges::any_of(coordinates_, [&](std::size_t number) {
    const auto& by_control = responses_.at(number);
    const auto found = by_control.find(control);
    return found != by_control.end() &&
           std::abs(found->second.rises - found->second.falls) >= least_evidence;
  });
}

std::uint64_t Places::spot(const Values& values, unsigned shift) const {
  std::uint64_t digest = shift;
  for (const std::size_t number : coordinates_) {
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
  if (coordinates_.empty()) return News::None;
  // In a table that is too full, nothing would ever be new.
  if (visited_ > visit_slots / 2) {
    std::ranges::fill(visits_, Lateness());
    visited_ = 0;
  }
  const bool new_region = is_new(spot(values, region_shift), values, lateness);
  const bool new_spot = is_new(spot(values, 0), values, lateness);
  return new_region ? News::Region : new_spot ? News::Spot : News::None;
}

std::uint64_t Places::situation(const Values& values) const {
  std::uint64_t digest = spot(values, 0);
  for (std::size_t number = 0; number < values.size(); ++number) {
    if (variables_.is_slow(number)) digest += mixed(number, mixed(values[number], 0));
  }
  return digest;
}

}  // namespace latchtrace::hunt
