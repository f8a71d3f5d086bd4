#include "diff/exact/log_clocks.hpp"

#include <utility>

namespace latchtrace::exact {

bool has_late_stamps(const Header& header) {
  return setting_of(header.settings, "clock") == "after-stall";
}

LateStamps::LateStamps(Both<const Header*> headers) {
  const auto is_late = [&](Side side) { return has_late_stamps(*headers[side]); };
  if (is_late(Side::A) != is_late(Side::B)) late_side_ = is_late(Side::A) ? Side::A : Side::B;
}

std::optional<Finding> LateStamps::filter(std::optional<Finding> difference, Both<Cycle> lengths) {
  // Between two sprites' fetches the CPU can get just far enough to wait at its next opcode.
  constexpr unsigned most_waits_in_a_row = 4;
  if (!late_side_) return difference;
  lead_ += lengths[*late_side_] - lengths[other(*late_side_)];
  const bool first_was_late = !std::exchange(begun_, true) && lead_ < 0;
  if (lead_ == 0 || first_was_late) {
    suspect_.reset();
    lead_ = steps_ = 0;
    return std::nullopt;
  }
  if (!suspect_) suspect_ = std::move(difference);
  return lead_ < 0 || ++steps_ > most_waits_in_a_row ? suspect_ : std::nullopt;
}

void LateStamps::forget() {
  suspect_.reset();
  lead_ = steps_ = 0;
  begun_ = false;
}

}  // namespace latchtrace::exact
