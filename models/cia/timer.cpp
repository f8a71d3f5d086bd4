#include "models/cia/timer.hpp"

#include <algorithm>

namespace latchtrace::cia {

// What the delay lines hold once the last write and the last underflow have left them.
std::uint16_t Timer::steady_stages() const {
  return (stages_ & CountsClocks) | (runs_on_clocks() ? Count0 | Count1 : 0) |
         (is(OneShot) ? WasOneShot : 0);
}

Cycle Timer::until_underflow() const {
  if (stages_ != steady_stages()) return 1;
  return runs_on_clocks() ? std::max<Cycle>(counter_, 1) : forever;
}

void Timer::advance(Cycle cycles) {
  constexpr std::uint16_t just_reloaded = CountsClocks | Count1 | Load0 | Underflow;
  while (cycles > 0) {
    const Cycle uneventful = std::min(cycles, until_underflow() - 1);
    if (runs_on_clocks()) counter_ -= uneventful;
    cycles -= uneventful;
    if (cycles-- == 0) return;
    tick();
    if (stages_ == just_reloaded && runs_on_clocks() && cycles > latch_) {
      const Cycle period = latch_ + 1;
      toggle_ ^= (cycles / period) & 1;
      cycles %= period;
    }
  }
}

// A timer underflows when it is about to count from zero, so it never shows zero while it counts
// clocks, and the reload takes the place of one count.
void Timer::tick() {
  if (has(Count0) && counter_ != 0) --counter_;
  const bool one_shot = is(OneShot) || has(WasOneShot);
  const bool counts = has(Count1) || (has(Pulse) && is(Start));
  stages_ =
      (steady_stages() & ~Count0) | (counts ? Count0 : 0) | ((stages_ & (Load1 | Load2)) >> 1U);
  if (counts && counter_ == 0) underflow(one_shot);
  if (has(Load0)) {
    counter_ = latch_;
    stages_ &= ~Count0;
  }
}

void Timer::underflow(bool one_shot) {
  stages_ |= Load0 | Underflow;
  toggle_ ^= 1U;
  if (!one_shot) return;
  control_ &= ~Start;
  stages_ &= ~Count1;
}

void Timer::write_control(std::uint8_t value, bool counts_clocks) {
  if ((value & Start) != 0 && !is(Start)) toggle_ = 1;
  control_ = value & ~ForceLoad;
  stages_ = (stages_ & ~CountsClocks) | (counts_clocks ? CountsClocks : 0);
  if ((value & ForceLoad) != 0) stages_ |= Load2;
}

void Timer::force_load_and_start() {
  write_control(control_ | Start | ForceLoad, has(CountsClocks));
}

void Timer::write_latch_low(std::uint8_t value) {
  latch_ = (latch_ & 0xff00U) | value;
  if (has(Load0)) counter_ = latch_;
}

void Timer::write_latch_high(std::uint8_t value) {
  latch_ = (latch_ & 0x00ffU) | (value << 8U);
  if (has(Load0)) counter_ = latch_;
  if (!is(Start)) stages_ |= Load1;
}

}  // namespace latchtrace::cia
