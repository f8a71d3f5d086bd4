#include "diff/outputs/judgement.hpp"

#include <algorithm>

namespace latchtrace {

std::string_view name_of(Output output) {
  constexpr std::string_view names[] = {"picture", "sound", "collision", "pace", "end"};
  return names[static_cast<std::size_t>(output)];
}

std::string_view name_of(WaiverRule rule) {
  constexpr std::string_view names[] = {"random", "jitter", "lag"};
  return names[static_cast<std::size_t>(rule)];
}

bool Judgement::covers(Output output) const { return std::ranges::count(compared, output) != 0; }

std::int64_t lag_at(const std::vector<Lag>& lags, std::uint64_t frame_of_a) {
  const auto after = std::ranges::upper_bound(lags, frame_of_a, {}, &Lag::from);
  return after == lags.begin() ? 0 : std::prev(after)->frames;
}

void Judgement::waive(WaiverRule rule, std::uint64_t count, std::optional<Point> at) {
  const auto known = std::ranges::find(waivers, rule, &Waiver::rule);
  if (known != waivers.end()) {
    known->count += count;
  } else if (count != 0) {
    waivers.push_back({rule, count, std::move(at)});
  }
}

void Judgement::note_difference(OutputDifference difference) {
  if (!first || difference.frame.a < first->frame.a) first = std::move(difference);
  frames = std::min(frames, first->frame.a);
}

}  // namespace latchtrace
