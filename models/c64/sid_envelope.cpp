#include "models/c64/sid_envelope.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace latchtrace::c64 {
namespace {

// Cycles per step, for each value of a rate nibble.
constexpr std::array<std::uint16_t, 16> rate_periods{
    9, 32, 63, 95, 149, 220, 267, 313, 392, 977, 1954, 3126, 3907, 11720, 19532, 31251};
// The rate counter is compared for equality. Past a lowered limit it goes all the way round, which
// musicians know as the ADSR delay bug.
constexpr unsigned rate_counter_states = 0x7fff;

// The divisor changes as the level passes these values, in either direction.
constexpr std::pair<std::uint8_t, std::uint8_t> divisors_from_level[] = {
    {0xff, 1}, {0x5d, 2}, {0x36, 4}, {0x1a, 8}, {0x0e, 16}, {0x06, 30}, {0x00, 1}};

bool runs_out(std::uint8_t& delay) { return delay != 0 && --delay == 0; }

}  // namespace

unsigned SidEnvelope::rate_limit() const {
  const unsigned nibbles = phase_ == Phase::Release ? sustain_release_ : attack_decay_;
  return rate_periods[phase_ == Phase::Attack ? nibbles >> 4U : nibbles & 0x0fU] - 1;
}

bool SidEnvelope::wants_to_fall() const {
  const unsigned sustain_level = (sustain_release_ >> 4U) * 0x11;
  return phase_ == Phase::Release || (phase_ == Phase::Decay && level_ != sustain_level);
}

bool SidEnvelope::has_work_under_way() const {
  return rate_matched_ || shown_level_ != level_ ||
         (until_phase_change_ | until_divider_output_ | until_step_) != 0;
}

void SidEnvelope::advance(Cycle cycles) {
  while (cycles > 0) {
    const unsigned limit = rate_limit();
    if (has_work_under_way() || rate_count_ == limit) {
      tick();
      --cycles;
      continue;
    }
    const bool at_rest = held_at_zero_ || (phase_ == Phase::Decay && !wants_to_fall());
    const Cycle round = Cycle{limit + 1} * divisor_;
    const bool repeats = at_rest && rate_count_ < limit && divider_count_ < divisor_;
    if (repeats && cycles > 2 * round) cycles = round + cycles % round;
    const Cycle to_match = (limit + rate_counter_states - rate_count_) % rate_counter_states;
    const Cycle counted = std::min(cycles, to_match);
    rate_count_ = (rate_count_ + counted - 1) % rate_counter_states + 1;
    cycles -= counted;
  }
}

void SidEnvelope::tick() {
  shown_level_ = level_;
  if (runs_out(until_phase_change_)) follow_gate();
  if (runs_out(until_step_) && !held_at_zero_) step_level();
  if (runs_out(until_divider_output_)) {
    divider_count_ = 0;
    if (wants_to_fall()) until_step_ = 1;
  } else if (std::exchange(rate_matched_, false)) {
    rate_count_ = 0;
    divide_rate();
  }
  if (rate_count_ == rate_limit()) {
    rate_matched_ = true;
  } else {
    rate_count_ = rate_count_ % rate_counter_states + 1;
  }
}

void SidEnvelope::follow_gate() {
  phase_ = gate_ ? Phase::Attack : Phase::Release;
  if (gate_) held_at_zero_ = false;
}

// The attack is linear: it bypasses the divider.
void SidEnvelope::divide_rate() {
  if (phase_ == Phase::Attack) {
    divider_count_ = 0;
    until_step_ = 2;
  } else if (!held_at_zero_ && ++divider_count_ == divisor_) {
    until_divider_output_ = divisor_ == 1 ? 1 : 2;
  }
}

void SidEnvelope::step_level() {
  level_ += phase_ == Phase::Attack ? 1 : -1;
  if (phase_ == Phase::Attack && level_ == 0xff) phase_ = Phase::Decay;
  held_at_zero_ = level_ == 0;
  for (const auto& [level, divisor] : divisors_from_level) {
    if (level == level_) divisor_ = divisor;
  }
}

// The way into the attack leads through a cycle at the decay's rate, and a step that is already on
// its way is taken in the new direction.
void SidEnvelope::write_gate(bool open) {
  if (open == std::exchange(gate_, open)) return;
  if (!open) {
    until_phase_change_ = (phase_ == Phase::Attack ? 2 : 1) + (until_step_ != 0 ? 1 : 0);
    return;
  }
  phase_ = Phase::Decay;
  until_phase_change_ = 2;
  if (until_divider_output_ == 2) {
    until_step_ = 2;
  } else if (rate_matched_) {
    until_step_ = divisor_ == 1 ? 2 : 4;
  } else if (until_divider_output_ == 1) {
    until_phase_change_ = 3;
  }
}

void SidEnvelope::transfer(StateArchive& archive) {
  archive(attack_decay_, sustain_release_, gate_, phase_, level_, shown_level_, held_at_zero_,
          rate_count_, rate_matched_, divider_count_, divisor_, until_phase_change_,
          until_divider_output_, until_step_);
}

}  // namespace latchtrace::c64
