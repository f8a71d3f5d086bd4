#pragma once

#include <cmath>
#include <cstdint>

namespace latchtrace::hunt {

// How long it took to come to something, roughly. What was first reached by a long detour is new
// again when it is reached much sooner, or the scripts that go on from it would run out of frames.
class Lateness {
 public:
  Lateness() = default;  // never
  // In quarters of a doubling, on which the first sixtieth of the frames are all much alike.
  Lateness(std::uint64_t frames, std::uint64_t most_frames)
      : quarters_(static_cast<std::uint8_t>(1 + 4 * std::log2(1.0 + frames + most_frames / 60.0))) {
  }

  [[nodiscard]] bool is_never() const { return quarters_ == 0; }
  // Takes the other's place if it is much sooner, and says so.
  bool improves(Lateness& best) const {
    constexpr unsigned much_sooner = 3;
    if (!best.is_never() && best.quarters_ < quarters_ + much_sooner) return false;
    best = *this;
    return true;
  }

 private:
  std::uint8_t quarters_ = 0;
};

}  // namespace latchtrace::hunt
