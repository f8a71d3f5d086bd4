#include "models/a500/idle_loop.hpp"

#include "models/a500/chipset.hpp"

namespace latchtrace::a500 {
namespace {

// A jump can change the top byte of the pc, which the log leaves out, and STOP and RESET do more
// than it shows. They all begin alike, and so does NOP.
bool is_all_in_log(const Step& step) {
  constexpr std::uint32_t nop = 0x4e71;
  return step.code >> 24U != 0x4e || step.code >> 16U == nop;
}

}  // namespace

bool IdleLoop::look_back() {
  patience_ = std::min(2 * patience_, most_patience);
  const auto is_repeatable = [&](Access access) {
    return !access.is_chip() || bus_.would_read(access, bus_.slot() + 1);
  };
  if (!turn_.take(bus_.log(), cpu_.pc, bus_.now(), is_all_in_log, is_repeatable)) return false;

  pc_ = cpu_.pc;
  patience_ = most_patience;
  map_number_ = bus_.map_number();
  length_ = turn_.length() / clocks_per_slot;
  claim_count_ = 0;
  for (std::size_t i = 0; i < steps().size(); ++i) {
    const Step& step = steps()[i];
    for (std::size_t at = step.first_access; at < step.first_access + step.access_count; ++at) {
      const Access access = turn_.accesses()[at];
      if (!bus_.is_contended(access.address())) continue;
      const Slot wanted = (step.offset + access.offset()) / clocks_per_slot + 1;
      claims_[claim_count_++] = {wanted, at, i, access.is_chip()};
    }
  }
  return true;
}

// While the CPU writes nothing, only the chips can change memory, and they do not run before the
// horizon. So once is enough to look at it.
bool IdleLoop::is_at_start() const {
  const auto holds = [&](Access access) { return access.is_chip() || bus_.would_read(access, 0); };
  return cpu_.pc == pc_ && bus_.map_number() == map_number_ &&
         cpu_.code() == steps().front().code && cpu_.registers == turn_.registers().back() &&
         std::ranges::all_of(turn_.accesses(), holds);
}

[[gnu::flatten]] bool IdleLoop::repeat() {
  Outlook outlook = cpu_.level == bus_.steady_level() ? foresee_turn() : Outlook::Unknown;
  if (outlook == Outlook::Same && !is_at_start()) outlook = Outlook::Changed;
  const bool repeats = outlook == Outlook::Same;
  for (EventLog& log = bus_.log(); outlook == Outlook::Same; outlook = foresee_turn()) {
    turn_.log_again(log, bus_.now());
    for (const Wait& wait : std::span(waits_.data(), wait_count_)) {
      log.put_off(steps().size() - wait.claim->step, turn_.accesses().size() - wait.claim->access,
                  wait.slots * clocks_per_slot);
    }
    // An instruction that writes nothing ends with a fetch.
    bus_.skip(length_ + delay_, turn_.accesses().back().value());
  }
  if (outlook == Outlook::Changed) give_up();
  return repeats;
}

IdleLoop::Outlook IdleLoop::foresee_turn() {
  const Slot start = bus_.slot();
  if (!bus_.is_steady_until(start + length_)) return Outlook::Unknown;
  Slot delay = 0;
  wait_count_ = 0;
  for (const Claim& claim : std::span(claims_.data(), claim_count_)) {
    const std::optional<Slot> wait = bus_.known_wait(start + delay + claim.wanted);
    if (!wait) return Outlook::Unknown;
    if (*wait != 0) {
      waits_[wait_count_++] = {*wait, &claim};
      delay += *wait;
    }
    if (claim.is_poll &&
        !bus_.would_read(turn_.accesses()[claim.access], start + delay + claim.wanted))
      return Outlook::Changed;
  }
  delay_ = delay;
  return bus_.is_steady_until(start + length_ + delay) ? Outlook::Same : Outlook::Unknown;
}

// A loop that waits for a line goes on as soon as it has read the new one, so the next look is
// soon.
void IdleLoop::give_up() {
  forget();
  patience_ = 2 * length_ * clocks_per_slot;
  bus_.step_no_longer_than(patience_);
}

}  // namespace latchtrace::a500
