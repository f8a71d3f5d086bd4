#include "diff/exact/log_clocks.hpp"

#include <utility>

#include "machines/machine.hpp"

namespace latchtrace::exact {

LateStamps::LateStamps(Both<const Header*> headers) {
  const auto is_late = [&](Side side) {
    const auto clock = headers[side]->settings.find("clock");
    return clock != headers[side]->settings.end() && clock->second == "after-stall";
  };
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

UnknownPhase::UnknownPhase(Both<const Header*> headers) : machine_(*headers.a->machine) {
  for (const Side side : both_sides) {
    if (!headers[side]->model.empty() && !headers[other(side)]->coverage.cycles) model_side_ = side;
  }
}

void UnknownPhase::follow(const StepComparer::Steps& steps) {
  if (!model_side_) return;
  const auto reads_time = [&](Access access) {
    if (!access.is_chip() || access.kind() != AccessKind::Read) return false;
    const Latch* latch = machine_.latch_at(access.address());
    const ChipRole role = machine_.role_of(machine_.chip_register(access.address()));
    return (latch == nullptr || latch->shares_register) && role != ChipRole::Input &&
           role != ChipRole::ReadsBack;
  };
  steps_since_time_read_ = std::ranges::any_of(steps[*model_side_].accesses(), reads_time)
                               ? 0
                               : std::min(steps_since_time_read_ + 1, reach);
}

bool UnknownPhase::explains(const Finding& difference) const {
  if (!model_side_ || difference.kind == Finding::Kind::LatchRead) return false;
  return difference.kind == Finding::Kind::Timing || steps_since_time_read_ < reach;
}

}  // namespace latchtrace::exact
