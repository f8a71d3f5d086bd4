#include "workflows/hunt/coordinates.hpp"

namespace latchtrace::hunt {

namespace {

constexpr std::size_t most_coordinates = 6;  // two words, and a copy of their low bytes
constexpr int least_probes = 2;
constexpr int least_probes_beside_play = 8;
// Of thousands of variables, whose changes come in runs, some lean by chance nearly as far.
constexpr double least_lean = 4;
// What only follows the player, such as an enemy, leans far less than the player does.
constexpr double least_of_the_best = 0.4;

}  // namespace

double Coordinates::Response::lean() const {
  return (rises - falls) / std::sqrt(std::max(rises + falls, 1));
}

void Coordinates::count(std::vector<Response>& responses, const Values& now, const Values& before) {
  const std::size_t size = std::min(now.size(), before.size());
  responses.resize(std::max(responses.size(), size));
  for (std::size_t number = 0; number < size; ++number) {
    const auto change = static_cast<std::int8_t>(now[number] - before[number]);
    if (change != 0) ++(change > 0 ? responses[number].rises : responses[number].falls);
  }
}

void Coordinates::learn_from_probe(std::size_t control, const Values& with, const Values& without) {
  count(probed_[control], with, without);
}

void Coordinates::learn_from_play(std::size_t control, const Values& now, const Values& before) {
  count(played_[control], now, before);
}

Coordinates::Response Coordinates::response_of(const Responses& all, std::size_t control,
                                               std::size_t number) {
  const auto found = all.find(control);
  return found != all.end() && number < found->second.size() ? found->second[number] : Response{};
}

// A count of steps only rises, and a random number goes either way with each control.
double Coordinates::evidence_of_probes(std::size_t number) const {
  Response steady;
  int contrary = 0;
  for (const auto& each : probed_) {
    const Response response = response_of(probed_, each.first, number);
    steady.rises = std::max(steady.rises, response.rises - response.falls);
    steady.falls = std::max(steady.falls, response.falls - response.rises);
    contrary += std::min(response.rises, response.falls);
  }
  return std::min(steady.rises, steady.falls) - contrary;
}

double Coordinates::evidence_of_play(std::size_t number) const {
  double up = 0;
  double down = 0;
  for (const auto& each : played_) {
    const double lean = response_of(played_, each.first, number).lean();
    up = std::max(up, lean);
    down = std::max(down, -lean);
  }
  return std::min(up, down);
}

template <class Evidence>
void Coordinates::add_best(double least, Evidence evidence) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t number = 0; number < variables_.addresses().size(); ++number) {
    if (variables_.is_scratch(number) || std::ranges::count(chosen_, number) != 0) continue;
    if (const double found = evidence(number); found >= least) ranked.emplace_back(found, number);
  }
  std::ranges::sort(ranked, std::greater());
  for (const auto& [found, number] : ranked) {
    if (chosen_.size() < most_coordinates && found >= least_of_the_best * ranked.front().first)
      chosen_.push_back(number);
  }
}

void Coordinates::choose() {
  // Each new choice makes every place new, so they come ever more seldom.
  if (++rounds_ < next_choice_) return;
  next_choice_ = rounds_ + rounds_ / 4;
  chosen_.clear();
  add_best(least_lean, [&](std::size_t number) { return evidence_of_play(number); });
  add_best(chosen_.empty() ? least_probes : least_probes_beside_play,
           [&](std::size_t number) { return evidence_of_probes(number); });
}

bool Coordinates::are_moved_by(std::size_t control) const {
  return std::ranges::any_of(chosen_, [&](std::size_t number) {
    const Response response = response_of(probed_, control, number);
    return std::abs(response.rises - response.falls) >= least_probes;
  });
}

}  // namespace latchtrace::hunt
