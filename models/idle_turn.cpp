#include "models/idle_turn.hpp"

namespace latchtrace {

namespace {

// A loop that waits has one when it is entered, and one or two when what it reads changes.
constexpr unsigned most_rejections = 4;
// Keeps every wait within a TurnWait, and lets a turn sit out a bad line with all sprites.
constexpr std::uint32_t longest_turn = 400;

}  // namespace

void IdleTurn::look_back(Address pc) {
  if (std::exchange(has_repeated_, false)) return;
  const std::span<const Step> logged = log_.steps();
  Address poll = EventLog::no_address;
  for (std::size_t first = logged.size();
       first > 0 && logged.size() - first < Repeat::most_steps;) {
    const Step& step = logged[--first];
    for (const Access access : log_.accesses_from(step).first(step.access_count)) {
      if (access.is_write()) return;
      if (access.is_chip()) poll = step.pc;
    }
    if (step.pc != pc) continue;
    if (poll == EventLog::no_address &&
        !std::ranges::equal(log_.before(first), log_.before(logged.size()))) {
      return;
    }
    start_ = poll != EventLog::no_address ? poll : pc;
    rejections_ = 0;
    return spoil();
  }
}

void IdleTurn::reject() {
  if (++rejections_ >= most_rejections) start_ = EventLog::no_address;
}

bool IdleTurn::take(std::size_t first, Cycle now) {
  steps_ = log_.steps().subspan(first);
  end_ = log_.offset_of(now);
  length_ = end_ - steps_.front().offset;
  if (steps_.size() > Repeat::most_steps || accesses().size() > Repeat::most_accesses ||
      length_ > longest_turn) {
    reject();
    return false;
  }
  wait_count_ = 0;
  std::uint8_t step = 0;
  log_.for_each_wait_from(steps_.front(), [&](std::size_t access, EventLog::Wait wait) {
    while (steps_[step].first_access + steps_[step].access_count <= access) ++step;
    waits_[wait_count_++] = {
        .step = step,
        .access = static_cast<std::uint8_t>(access - steps_.front().first_access),
        .clocks = wait.clocks,
        .is_stall = wait.is_stall};
    length_ -= wait.clocks;
  });
  return true;
}

Buffer<TurnWait>& IdleTurn::begin_repeat() {
  Buffer<TurnWait>& waits = log_.frame().turn_waits;
  first_wait_ = waits.size();
  for (const TurnWait wait : std::span(waits_.data(), wait_count_)) waits.push_back(wait);
  return waits;
}

bool IdleTurn::end_repeat(Repeat repeat) {
  Buffer<TurnWait>& waits = log_.frame().turn_waits;
  if (repeat.turns == 0) {
    waits.resize(first_wait_);
    return false;
  }
  while (waits.size() > first_wait_ && waits.back().turn > repeat.turns)
    waits.resize(waits.size() - 1);
  repeat.position = first_step_;
  repeat.step_count = steps_.size();
  repeat.offset = end_;
  repeat.first_wait = first_wait_;
  repeat.wait_count = waits.size() - first_wait_;
  log_.frame().repeats.push_back(repeat);
  rejections_ = 0;
  has_repeated_ = true;
  return true;
}

}  // namespace latchtrace
