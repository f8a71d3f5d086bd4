#include "diff/exact/follow/timer_phase.hpp"

#include <algorithm>
#include <numeric>

#include "models/cia/cia.hpp"

namespace latchtrace::exact {

namespace {

constexpr Address jiffy_cia = 0xdc00;
// An interrupt that the log shows outweighs a guess at what untraced code did.
constexpr int weight_of_seen = 2;

}  // namespace

TimerPhase::TimerPhase(c64::C64& machine, std::uint32_t has_run)
    : machine_(machine),
      has_run_(has_run),
      flag_cleared_(machine.now() - 1),
      changes_(machine.jiffy_timer().latch + 3) {}

void TimerPhase::note_write(Address address, std::uint8_t value) {
  if (address == jiffy_cia + cia::TimerAHigh && !runs_) is_inherited_ = false;
  if (address != jiffy_cia + cia::ControlA) return;
  runs_ = (value & cia::Timer::Start) != 0;
  if ((value & cia::Timer::ForceLoad) != 0) is_inherited_ = false;
}

void TimerPhase::vote(Cycle counter, Cycle count, int weight) {
  const c64::JiffyTimer timer = machine_.jiffy_timer();
  const Cycle period = timer.latch + 1;
  const Cycle phases = std::ssize(changes_) - 1;
  if (!is_inherited_ || count <= 0 || count >= period) return;
  // A timer that had run for longer stands lower.
  const Cycle least = has_run_ + timer.counter - (counter + count - 1);
  for (Cycle first = (least % period - period) % period; first < phases; first += period) {
    changes_[std::clamp<Cycle>(first, 0, phases)] += weight;
    changes_[std::clamp<Cycle>(first + count, 0, phases)] -= weight;
  }
}

void TimerPhase::note_underflow(Cycle after, Cycle by, int weight) {
  if (runs_) vote(after + 1 - (machine_.now() - 1), by - after, weight);
}

void TimerPhase::vote_on_request(Cycle number, Cycle after, Cycle by, int weight) {
  const c64::JiffyTimer timer = machine_.jiffy_timer();
  const Cycle first_by = by - number * (timer.latch + 1);
  note_underflow(after - timer.request_delay, first_by - timer.request_delay, weight);
}

void TimerPhase::note_request(Cycle after, Cycle by) {
  if (machine_.jiffy_timer().interrupts) vote_on_request(0, after, by, weight_of_seen);
}

void TimerPhase::note_requests_at_least(Cycle count, Cycle after, Cycle by) {
  if (count > 0) vote_on_request(count - 1, after, by, 1);
}

void TimerPhase::note_requests_at_most(Cycle count, Cycle after, Cycle by) {
  vote_on_request(count, after, by, -1);
}

void TimerPhase::note_flag(bool is_set) {
  const Cycle now = machine_.now() - 1;
  note_underflow(flag_cleared_, now, is_set ? 1 : -1);
  flag_cleared_ = now;
}

void TimerPhase::note_chip_read(Address address) {
  if (address == jiffy_cia + cia::InterruptControl) flag_cleared_ = machine_.now() - 1;
}

void TimerPhase::note_read(bool is_high, std::uint8_t value) {
  constexpr Cycle byte_range = 0x100;
  const Cycle latch = machine_.jiffy_timer().latch;
  // It shows the latch in place of zero.
  if (value == (is_high ? latch / byte_range : latch % byte_range)) vote(0, 1);
  if (is_high)
    return vote(value * byte_range, std::min(byte_range, latch + 1 - value * byte_range));
  for (Cycle counter = value; counter <= latch; counter += byte_range) vote(counter, 1);
}

std::uint32_t TimerPhase::likeliest() const {
  std::vector<std::int64_t> votes(changes_.size() - 1);  // the last change is past the last phase
  std::partial_sum(changes_.begin(), changes_.end() - 1, votes.begin());
  const auto most = std::ranges::max_element(votes);
  if (*most <= votes[has_run_]) return has_run_;
  // The ends of a stretch that is equally likely are known only to a cycle or two.
  const auto end = std::find_if(most, votes.end(), [&](auto each) { return each != *most; });
  return (most - votes.begin()) + (end - most - 1) / 2;
}

}  // namespace latchtrace::exact
