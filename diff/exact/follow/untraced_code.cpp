#include "diff/exact/follow/untraced_code.hpp"

#include <fmt/core.h>

#include "diff/exact/behaviours.hpp"
#include "diff/exact/follow/values.hpp"
#include "isa/mos6510_opcodes.hpp"
#include "models/c64/interrupt_log.hpp"
#include "models/c64/system/kernal.hpp"
#include "models/c64/vic/revision.hpp"

namespace latchtrace::exact {

namespace {

namespace kernal = c64::kernal;

// Another firmware may need many times as long for the same call, and ours clears the screen in
// about this many steps.
constexpr Cycle spare_steps = 30'000;
// What Commodore's KERNAL takes for a carry out of the jiffy clock's low byte.
constexpr Cycle jiffy_carry_cycles = 7;
// A bad line and all sprites. Untraced code that takes longer than that may have been interrupted.
constexpr Cycle longest_stall = 63;

constexpr Address serial_port = 0xdd00;
constexpr std::uint8_t attention_bit = 0x08;

}  // namespace

UntracedCode::UntracedCode(FollowContext& context, const Trace& log) : context_(context) {
  FrameReader reader(log);
  for (Frame frame; reader.next(frame);) {
    for (const Step& step : frame.steps) {
      context.has_gaps = context.has_gaps || step.kind == StepKind::Gap;
      if (step.kind != StepKind::Instruction) continue;
      logged_[step.pc % logged_.size()] = true;
      logged_range_ = {std::min(logged_range_.first, step.pc),
                       std::max(logged_range_.last, step.pc)};
    }
  }
}

bool UntracedCode::is_traced(Address pc) const {
  return context_.has_gaps ? logged_[pc] : logged_range_.contains(pc);
}

void UntracedCode::note_step(Passage& passage) {
  const ModelStep& step = context_.model.last();
  note_writes(context_, step, Inheritance::State::Untraced);
  if (step.step.kind == StepKind::Interrupt && (step.step.code >> 16U & c64::Cia1Source) != 0)
    ++passage.timer_interrupts;
  const c64::InterruptOutlook outlook = context_.machine().interrupt_outlook();
  if (step.step.kind == StepKind::Instruction && !outlook.masked &&
      context_.machine().jiffy_timer().interrupts) {
    passage.open_until = outlook.polled_at + passage.given_back;
    if (!passage.open_from) passage.open_from = passage.open_until;
  }

  for (const Access access : step.accesses()) {
    const Address address = access.address();
    if (access.kind() == AccessKind::Read && kernal::cursor.contains(address)) {
      passage.used_cursor = passage.used_cursor || !knows_cursor_;
      passage.read_row = passage.read_row || address == kernal::cursor_row;
    }
    if (access.is_chip() && !access.is_write()) context_.timer.note_chip_read(address);
    if (access.kind() != AccessKind::Write) continue;
    if (access.is_chip() && address == serial_port && (access.value() & attention_bit) != 0)
      passage.used_drive = true;
    if (address == kernal::cursor_row && !passage.read_row) knows_cursor_ = true;
    if (address == kernal::jiffy_clock.last) passage.counted_jiffy = true;
  }
}

void UntracedCode::run_to(const HeldStep& next, Cycle at, bool counts, bool anywhere) {
  LentModel& model = context_.model;
  c64::C64& machine = context_.machine();
  // Until the log shows when its jiffy clock carries, ours does not.
  const Address jiffies = kernal::jiffy_clock.last;
  if (!context_.knows_jiffies && machine.memory()[jiffies] == 0xff &&
      context_.inheritance.state_of(jiffies) != Inheritance::State::Set)
    machine.overwrite(jiffies, 0);

  const auto has_arrived = [&] {
    if (anywhere) return machine.now() >= at && machine.pc() == next.step().pc;
    return is_traced(machine.pc()) && !(machine.now() < at && machine.interrupt_outlook().due);
  };
  Passage passage;
  const ModelStep& before = model.last();
  if (before.step.kind == StepKind::Instruction &&
      (before.after[mos6510_register::Status] & mos6510::InterruptBit) == 0)
    passage.open_from = before.start;
  const std::size_t transfers = machine.log().frame().transfers.size();
  for (Cycle left = at - machine.now() + spare_steps; left > 0 && !has_arrived(); --left) {
    if (!model.step()) break;
    note_step(passage);
    passage.used_drive = passage.used_drive || machine.log().frame().transfers.size() > transfers;
    const Cycle reached = machine.now();
    if (reached > at) model.move_clock(at);
    passage.given_back += reached - machine.now();
  }
  if (passage.used_drive) {
    // The log does not say what drive there was, or what it loaded where.
    context_.inheritance.forget_ram();
    context_.knows_jiffies = false;
    context_.tally.adopt(Inherited::Drive);
  } else if (!context_.same_firmware || anywhere) {
    has_untimed_ = true;
  } else if (counts) {
    judge(passage, next, at);
  }
}

// The log had as many of the timer's interrupts as the model, or else by its `extra` time one more
// or one fewer.
void UntracedCode::vote_on_timer(const Passage& passage, Cycle extra) {
  if (!passage.open_until) return;
  const Cycle more = extra > longest_stall ? 1 : extra < -longest_stall ? -1 : 0;
  const Cycle count = passage.timer_interrupts + more;
  if (count < 0) return;
  const Cycle start = context_.ran.start;
  // If interrupts were masked at first, one may have been waiting, or been cleared unseen.
  if (passage.open_from == start || more > 0)
    context_.timer.note_requests_at_least(count, start, *passage.open_until);
  if (more <= 0)
    context_.timer.note_requests_at_most(count, *passage.open_from,
                                         *passage.open_until + std::min<Cycle>(extra, 0));
}

void UntracedCode::judge(const Passage& passage, const HeldStep& next, Cycle at) {
  c64::C64& machine = context_.machine();
  const Cycle in_model = machine.now() + passage.given_back - context_.ran.start;
  const Cycle in_log = at - context_.ran.start;
  const bool arrived = machine.pc() == next.step().pc;
  vote_on_timer(passage, in_log - in_model);
  if (arrived && in_model == in_log) return;

  if (passage.used_cursor) return context_.tally.adopt(Inherited::Cursor);
  if (passage.counted_jiffy && !context_.knows_jiffies &&
      (!arrived || in_log - in_model >= jiffy_carry_cycles - c64::bus_notice)) {
    machine.overwrite(kernal::jiffy_clock.last, 0);
    context_.knows_jiffies = true;
    return context_.tally.adopt(Inherited::JiffyClock);
  }
  const Behaviour behaviour = arrived ? other_length(untraced_code, in_log - in_model)
                                      : Behaviour{fmt::format("{} leads elsewhere", untraced_code)};
  context_.tally.add({behaviour, Finding::Kind::Timing, context_.ran.step.pc}, [&] {
    const auto then = [&](Cycle cycles, Address pc) {
      return takes(cycles) + " to " + place_of_code(context_.log_header, pc);
    };
    return context_.finding(then(in_model, machine.pc()), then(in_log, next.step().pc));
  });
}

}  // namespace latchtrace::exact
