#include "workflows/hunt/streaks.hpp"

#include "workflows/hunt/code_map.hpp"

namespace latchtrace::hunt {

Streaks::Window Streaks::window_at(Address address, std::span<const RamRegion> ram) {
  Window window{};
  const Address first = address - reach;
  for (const RamRegion& region : ram) {
    const std::size_t offset = first - region.address;
    if (offset + window.size() > region.bytes.size()) continue;
    std::memcpy(window.data(), &region.bytes[offset], window.size());
    return window;
  }
  for (Address n = 0; n < window.size(); ++n) window[n] = ram_byte(ram, first + n);
  return window;
}

std::vector<StreakStep> Streaks::count(std::span<const Address> variables,
                                       std::span<const RamRegion> ram, std::uint32_t frame) {
  constexpr int carries[readings] = {0, -1, 1};
  std::vector<StreakStep> steps;
  for (std::size_t number = 0; number < variables.size(); ++number) {
    const Window now = window_at(variables[number], ram);
    if (number == all_.size()) all_.push_back({now});
    const Window before = std::exchange(all_[number].bytes, now);
    if (before[reach] == now[reach]) continue;
    const std::uint32_t length = of(number).length();
    for (std::size_t reading = 0; reading < readings; ++reading) {
      // The highest digit that has changed says which way the number went.
      int top = reach;
      for (int n = 0; n < reach && before[top + carries[reading]] != now[top + carries[reading]];
           ++n)
        top += carries[reading];
      const int step = now[top] > before[top] ? 1 : -1;
      Streak& streak = all_[number].streaks[reading];
      if (streak.steps * step <= 0) streak = {0, frame};
      streak.steps += step;
    }
    steps.push_back({number, of(number), of(number).length() > length ? 0 : length});
  }
  return steps;
}

Streak Streaks::of(std::size_t variable) const {
  return variable < all_.size() ? std::ranges::max(all_[variable].streaks, {}, &Streak::length)
                                : Streak{};
}

}  // namespace latchtrace::hunt
