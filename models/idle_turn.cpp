#include "models/idle_turn.hpp"

namespace latchtrace {

namespace {

// A loop that waits has one when it is entered, and one or two when what it reads changes.
constexpr unsigned most_rejections = 4;
// Keeps every wait within a TurnWait, and lets a turn sit out a bad line with all sprites.
constexpr std::uint32_t longest_turn = 400;

// As claim_ahead(): some cache lines well past `end`, which the encoder's core read last.
void claim_lines(const void* end, std::uintptr_t count) {
  constexpr std::uintptr_t distance = 768;
  constexpr std::uintptr_t cache_line = 64;
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(end) + distance;
  for (std::uintptr_t line = 0; line < count; ++line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the buffer, where no pointer may
    __builtin_prefetch(reinterpret_cast<void*>(ahead + cache_line * line), 1);
  }
}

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
  Frame& frame = log_.frame();
  Buffer<TurnWait>& waits = frame.turn_waits;
  claim_lines(waits.end(), 3);
  claim_lines(frame.repeats.end(), 1);
  first_wait_ = waits.size();
  for (const TurnWait wait : std::span(waits_.data(), wait_count_)) waits.push_back(wait);
  return waits;
}

bool IdleTurn::end_repeat(std::uint32_t turns, ColumnRead column) {
  Buffer<TurnWait>& waits = log_.frame().turn_waits;
  if (turns == 0) {
    waits.resize(first_wait_);
    return false;
  }
  while (waits.size() > first_wait_ && waits.back().turn > turns) waits.resize(waits.size() - 1);
  Buffer<Repeat>& repeats = log_.frame().repeats;
  repeats.resize(repeats.size() + 1);
  repeats.back() = {.position = static_cast<std::uint32_t>(first_step_),
                    .offset = end_,
                    .first_wait = static_cast<std::uint32_t>(first_wait_),
                    .wait_count = static_cast<std::uint32_t>(waits.size() - first_wait_),
                    .turns = turns,
                    .step_count = static_cast<std::uint8_t>(steps_.size()),
                    .counts_columns = column.exists,
                    .column_access = static_cast<std::uint8_t>(column.access),
                    .column_register = static_cast<std::uint8_t>(column.target)};
  rejections_ = 0;
  has_repeated_ = true;
  return true;
}

}  // namespace latchtrace
