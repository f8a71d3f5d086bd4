#include "models/a500/agnus/copper.hpp"

#include "models/a500/a500.hpp"

namespace latchtrace::a500 {
namespace {

constexpr int comparator_lead = 2;
constexpr std::uint16_t ignores_blitter = 0x8000;
constexpr std::uint16_t column_bits = 0x00fe;

}  // namespace

[[gnu::flatten]] Copper::Move Copper::step(bool blitter_running) {
  const Slot slot = due_;
  if (!can_use(slot)) {
    ++due_;
    return {};
  }
  due_ += 2;
  switch (phase_) {
    case Phase::NewFrame:
      fetch(slot);
      [[fallthrough]];
    case Phase::JumpPause:
      pc_ = locations_[list_ % 2];
      phase_ = Phase::FirstWord;
      break;
    case Phase::Parked:
      pc_ = locations_[0];
      [[fallthrough]];
    case Phase::FirstWord:
      first_word_ = fetch(slot);
      phase_ = Phase::SecondWord;
      break;
    case Phase::SecondWord:
      second_word_ = fetch(slot);
      return decode(slot);
    case Phase::Pause:
      phase_ = Phase::Compare;
      break;
    case Phase::Compare:
      compare(slot, blitter_running);
      break;
    case Phase::JumpFetch:
      fetch(slot);
      phase_ = Phase::JumpPause;
      break;
    case Phase::Stopped:
      due_ = never;
      break;
  }
  return {};
}

// The Copper has the even slots. In a line of odd length, its last turn comes a slot late and costs
// both.
bool Copper::can_use(Slot slot) {
  if (!bus_.slots.is_free(slot)) return false;
  const int column = bus_.slots.column(slot);
  if (column == last_column() && beam_.line_length() % 2 != 0) {
    bus_.slots.take(slot, Owner::Copper);
    late_turn_ = slot + 1;
    return false;
  }
  return slot == late_turn_ || column % 2 == 0;
}

std::uint16_t Copper::fetch(Slot slot) {
  bus_.slots.take(slot, Owner::Copper);
  return bus_.read("copper", std::exchange(pc_, pc_ + 2), slot);
}

// A MOVE to a register that is out of bounds stops the Copper, even if it was to be skipped.
Copper::Move Copper::decode(Slot slot) {
  const bool skipped = std::exchange(skips_, false);
  if (first_word_ % 2 != 0) {
    phase_ = Phase::Pause;
    return {};
  }
  const Register target = register_at(first_word_);
  const bool allowed = target >= (may_use_blitter_ ? reg::BLTCON0 : reg::COP1LCH);
  phase_ = allowed ? Phase::FirstWord : Phase::Stopped;
  if (skipped || !allowed) return {};
  bus_.frame().copper_writes.push_back(
      {bus_.offset_of(slot), custom_base + target, second_word_, bus_.wrap(pc_ - 4)});
  if (target != reg::COPJMP1 && target != reg::COPJMP2) return Move{target, second_word_};
  list_ = target == reg::COPJMP1 ? 0 : 1;
  phase_ = Phase::JumpFetch;
  return {};
}

void Copper::compare(Slot slot, bool blitter_running) {
  const bool blitter_holds = blitter_running && (second_word_ & ignores_blitter) == 0;
  const bool passes = !blitter_holds && has_reached(bus_.slots.column(slot));
  const bool is_skip = second_word_ % 2 != 0;
  if (passes || is_skip) {
    skips_ = passes && is_skip;
    phase_ = Phase::FirstWord;
  } else {
    due_ = blitter_holds ? never : first_match(slot + 1);
  }
}

// The top bit of the line cannot be masked.
bool Copper::has_reached(int column) const {
  const int seen = column < last_column() ? column + comparator_lead : column - last_column();
  const std::uint16_t position = (beam_.line() << 8U) | seen;
  const std::uint16_t mask = (second_word_ | 0x8000U) & ~1U;
  return (position & mask) >= (first_word_ & mask);
}

Slot Copper::first_match(Slot from) const {
  const std::uint16_t line_mask = (second_word_ | 0x8000U) & 0xff00U;
  if (((beam_.line() << 8U) & line_mask) < (first_word_ & line_mask)) return never;
  int column = bus_.slots.column(from);
  if (!has_reached(column)) {
    // No column below the masked target can match it.
    column = std::max(column, (first_word_ & second_word_ & column_bits) - comparator_lead);
  }
  for (; column <= last_column(); ++column) {
    if (has_reached(column)) return bus_.slots.line_start + column;
  }
  return never;
}

void Copper::wake(Slot now) {
  if (enabled_ && phase_ == Phase::Compare && due_ == never) due_ = first_match(now);
}

// The comparison can share the Blitter's last slot.
void Copper::blitter_finished(Slot last) {
  if (!enabled_ || phase_ != Phase::Compare || due_ != never) return;
  const int column = bus_.slots.column(last);
  if (column >= 0 && column <= last_column() && column % 2 == 0 && has_reached(column)) {
    phase_ = Phase::FirstWord;
    due_ = last + 2;
  } else {
    wake(last + 1);
  }
}

void Copper::enable(bool enabled, Slot now) {
  if (std::exchange(enabled_, enabled) != enabled) due_ = enabled ? now : never;
}

// The list's address is taken only once the Copper gets a slot.
void Copper::jump(unsigned list, Slot now) {
  list_ = list;
  skips_ = false;
  phase_ = Phase::JumpPause;
  if (enabled_) due_ = now;
}

void Copper::begin_frame(Slot now) {
  jump(0, now);
  phase_ = enabled_ ? Phase::NewFrame : Phase::Parked;
}

void Copper::write_location(Register target, std::uint16_t value) {
  write_pointer(locations_[(target - reg::COP1LCH) / 4], target, value);
}

void Copper::transfer(StateArchive& archive) {
  archive(due_, late_turn_, locations_, pc_, first_word_, second_word_, list_, phase_, enabled_,
          may_use_blitter_, skips_);
}

}  // namespace latchtrace::a500
