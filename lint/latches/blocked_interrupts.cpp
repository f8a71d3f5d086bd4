#include "lint/latches/blocked_interrupts.hpp"

#include <fmt/core.h>

#include <bit>
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

// The main loop may empty the latch a little after the handler. A program that is known to empty
// it may also hold the interrupt off on purpose, as while the player cannot be hurt.
constexpr std::uint64_t frames_of_grace = 3;
constexpr std::uint64_t frames_held_off = 500;

}  // namespace

BlockedInterrupts::BlockedInterrupts(const Machine& machine, Complaints& complaints)
    : machine_(machine), hardware_(collision_hardware(machine)), complaints_(complaints) {
  for (const CollisionInterrupt& interrupt : hardware_.interrupts) sources_.push_back({interrupt});
}

void BlockedInterrupts::on_event(const LatchEvent& event, const Occasion& when) {
  values_[event.latch->address] = event.value.value_or(0);
  for (Source& source : sources_) {
    if (source.interrupt.latch != event.latch->address) continue;
    if (event.kind == LatchEvent::Kind::Set) {
      check(source, frames_of_grace, when.at.frame());  // a new collision, and no interrupt
    } else if (event.kind == LatchEvent::Kind::Read) {
      check(source, frames_held_off, when.at.frame());
      source.was_rearmed |= source.is_enabled && event.bits != 0;
      source.blocked.reset();
    }
  }
  if (event.latch->address == hardware_.interrupt_flags && event.kind == LatchEvent::Kind::Cleared)
    reconsider(when);
}

void BlockedInterrupts::on_write(Address address, std::uint32_t value, const Occasion& when) {
  if (address != hardware_.interrupt_mask) return;
  for (Source& source : sources_) source.is_enabled = (value & source.interrupt.bit) != 0;
  reconsider(when);
}

void BlockedInterrupts::reconsider(const Occasion& when) {
  for (Source& source : sources_) {
    const bool is_raised = (values_[hardware_.interrupt_flags] & source.interrupt.bit) != 0;
    if (!source.is_enabled || is_raised || values_[source.interrupt.latch] == 0) {
      source.blocked.reset();
    } else if (!source.blocked) {
      source.blocked = when;
    }
  }
}

void BlockedInterrupts::finish(std::uint64_t frames) {
  for (const Source& source : sources_) {
    check(source, source.was_rearmed ? frames_held_off : frames_of_grace, frames);
  }
}

void BlockedInterrupts::check(const Source& source, std::uint64_t frames_blocked_at_least,
                              std::uint64_t frame) {
  if (!source.blocked || frame - source.blocked->at.frame() < frames_blocked_at_least) return;
  const Latch& latch = *machine_.latch_at(source.interrupt.latch);
  if (auto* complaint = complain(complaints_, LintRule::InterruptBlocked, latch, *source.blocked)) {
    const std::string name = register_text(machine_, latch.address);
    complaint->finding.message = fmt::format(
        "the collision interrupt cannot fire from here on: {} is never emptied, and only a "
        "collision that finds it at zero raises bit {} of {}",
        name, std::countr_zero(source.interrupt.bit),
        register_text(machine_, hardware_.interrupt_flags));
    complaint->finding.advice =
        fmt::format("read {} before enabling the interrupt, and again in its handler", name);
  }
}

}  // namespace latchtrace
