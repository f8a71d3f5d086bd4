#include "diff/exact/follow/interrupt_judge.hpp"

#include <fmt/core.h>

#include <bit>

#include "diff/exact/behaviours.hpp"
#include "models/c64/interrupt_log.hpp"

namespace latchtrace::exact {

std::string InterruptJudge::name_of(std::uint32_t sources) const {
  return fmt::format("the {} interrupt",
                     context_.log_header.machine->interrupt_sources[std::countr_zero(sources)]);
}

// CIA 1's is the firmware's own to acknowledge.
bool InterruptJudge::is_comparable(std::uint32_t sources) const {
  if (!context_.hides_firmware()) return true;
  return sources != 0 ? (sources & c64::Cia1Source) == 0
                      : !context_.machine().jiffy_timer().interrupts;
}

void InterruptJudge::end_wait(bool came) {
  const Waiting ended = std::move(*waiting_);
  waiting_.reset();
  if (!ended.example) return;
  const Cycle late = ended.last_poll - ended.since + 1;
  // A request that the program takes back at once is missed for being late.
  const bool is_late = came || late <= static_cast<Cycle>(ModelStep::longest);
  const std::string name = name_of(ended.sources);
  context_.tally.add(
      {is_late ? in_cycles(name + " comes late", late) : Behaviour{name + " does not come"},
       Finding::Kind::Timing, ended.example->b->pc},
      [&] { return *ended.example; });
}

void InterruptJudge::note_none(const c64::InterruptOutlook& outlook, bool counts) {
  const Machine& machine = *context_.log_header.machine;
  const std::optional<Cycle> earlier_poll = std::exchange(last_poll_, outlook.polled_at);
  if (!outlook.masked && counts) quiet_until_ = outlook.polled_at;
  if (waiting_ && (outlook.sources & waiting_->sources) == 0) end_wait(false);
  if (!outlook.due || outlook.sources == 0) return;
  if (!waiting_) {
    waiting_ = {outlook.sources, std::max(outlook.since, earlier_poll.value_or(0) + 1)};
    if (counts && !is_unsettled_ && earlier_poll && is_comparable(outlook.sources)) {
      const Beam at = context_.model.beam_at(outlook.since);
      waiting_->example = context_.finding("then an interrupt", "then none");
      waiting_->example->detail =
          fmt::format("the model asks for it at line {}, cycle {}", at.line, at.column);
    }
  }
  waiting_->last_poll = outlook.polled_at;
  if (outlook.polled_at - waiting_->since < machine.frame_clocks()) return;
  end_wait(false);
  // An edge is remembered for ever. A line that stays low is counted once a frame.
  if (outlook.is_nmi) context_.machine().forget_nmi();
}

void InterruptJudge::note_taken(const c64::InterruptOutlook& outlook,
                                const c64::InterruptOutlook& entered, Cycle stall, bool counts) {
  last_poll_.reset();
  const std::uint32_t sources = outlook.sources != 0 ? outlook.sources : entered.sources;
  if (counts && (sources & ~c64::Cia1Source) == 0)
    context_.timer.note_request(quiet_until_, outlook.polled_at);
  const bool was_unsettled = std::exchange(is_unsettled_, false);
  if (waiting_) return end_wait(true);
  if (outlook.due || was_unsettled || !counts || !is_comparable(sources)) return;
  const Cycle early = (outlook.sources != 0 ? outlook : entered).since - outlook.polled_at;
  // A CPU that looks again after waiting for the bus is early by all of that wait.
  const Cycle running = std::max<Cycle>(early - stall, 1);
  const Behaviour behaviour = sources == 0 ? Behaviour{"an interrupt comes that the model lacks"}
                              : early > 0  ? in_cycles(name_of(sources) + " comes early", running)
                                           : Behaviour{"an interrupt comes while it is masked"};
  context_.tally.add({behaviour, Finding::Kind::Timing, context_.ran.step.pc},
                     [&] { return context_.finding("then none", "then an interrupt"); });
}

}  // namespace latchtrace::exact
