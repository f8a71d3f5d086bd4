#include "diff/exact/rejoin/phase.hpp"

#include <cstdlib>

#include "diff/exact/log_clocks.hpp"

namespace latchtrace::exact {

Phase::Phase(Both<const Header*> headers, const Both<HeldStep>& start)
    : headers_(headers),
      has_clocks_(headers.a->coverage.cycles && headers.b->coverage.cycles),
      frame_length_(headers.a->machine->frame_clocks()) {
  rebase(start);
  // A log without a clock does not say where the beam and the timers stood when our model began.
  has_slipped_ = !has_clocks_ && (!headers.a->model.empty() || !headers.b->model.empty());
  if (!has_clocks_) widest_skew_ = frame_length_;
  if (!has_clocks_ || !headers.a->coverage.beam || !headers.b->coverage.beam ||
      has_late_stamps(*headers.a) != has_late_stamps(*headers.b))
    return;
  const Cycle ahead = Cycle{start.b.step().offset} - start.a.step().offset;
  origins_.b -= ahead;
  follow(start);
}

void Phase::rebase(const Both<HeldStep>& steps) {
  origins_ = {};
  origins_ = {time_of(Side::A, steps.a), time_of(Side::B, steps.b)};
}

void Phase::follow(const Both<HeldStep>& steps) {
  if (!has_clocks_) return;
  const Cycle apart = time_of(Side::B, steps.b) - time_of(Side::A, steps.a);
  skew_ = apart;
  has_slipped_ = has_slipped_ || apart != 0;
  widest_skew_ = std::max(widest_skew_, std::abs(apart));
}

Cycle Phase::time_of(Side side, const HeldStep& step) const {
  constexpr Cycle accesses_of_an_instruction = 3;
  const auto guess = static_cast<Cycle>(step.frame->first_instruction + step.index) *
                     accesses_of_an_instruction * headers_.a->machine->cpu.bus_clocks;
  return (has_clocks_ ? step.cycle() : guess) - origins_[side];
}

std::optional<Beam> Phase::beam_at(Side side, const HeldStep& step, Cycle later) const {
  const Header& header = *headers_[side];
  if (!header.coverage.beam) return std::nullopt;
  return header.machine->beam(step.frame->timing, step.step().offset + later);
}

}  // namespace latchtrace::exact
