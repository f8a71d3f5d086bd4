#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

#include "base/basics.hpp"

namespace latchtrace {

// A step of a run, in one word that sorts by time. The default is "never". It may carry the step's
// address, and then equals only a Moment that does too.
class Moment {
 public:
  constexpr Moment() = default;
  constexpr Moment(std::uint64_t frame, std::size_t step, Address pc = 0)
      : bits_((((frame + 1) << frame_shift) + (std::uint64_t{step} << step_shift)) |
              (pc & pc_mask)) {}
  static constexpr Moment first() { return {0, 0}; }
  static constexpr Moment last() { return {(1ULL << (64 - frame_shift)) - 2, 0}; }

  constexpr explicit operator bool() const { return bits_ != 0; }
  [[nodiscard]] constexpr std::uint64_t frame() const { return (bits_ >> frame_shift) - 1; }
  [[nodiscard]] constexpr std::size_t step() const { return (bits_ >> step_shift) & 0xffffU; }
  [[nodiscard]] constexpr Address pc() const { return bits_ & pc_mask; }
  constexpr auto operator<=>(const Moment&) const = default;

  // Whether at most `steps` lie between the two, as far as that shows without the frames.
  [[nodiscard]] constexpr bool is_near(Moment other, std::size_t steps) const {
    const Moment early = std::min(*this, other);
    const Moment late = std::max(*this, other);
    if (!early) return false;
    if (early.frame() == late.frame()) return late.step() - early.step() <= steps;
    return early.frame() + 1 == late.frame() && late.step() <= steps;
  }

 private:
  static constexpr unsigned step_shift = 24;
  static constexpr unsigned frame_shift = 40;
  static constexpr Address pc_mask = 0xffffff;

  std::uint64_t bits_ = 0;
};

}  // namespace latchtrace
