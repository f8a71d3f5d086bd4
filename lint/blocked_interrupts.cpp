#include "lint/blocked_interrupts.hpp"

#include <fmt/core.h>

#include <utility>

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

void BlockedInterrupts::on_hit(const LatchSet& set, std::uint64_t frame) {
  for (Source& source : sources_) {
    if (source.interrupt.latch != set.address) continue;
    source.is_raised |= !std::exchange(source.latch_is_full, true);
    check(source, frames_of_grace, frame);  // a new collision, and no interrupt
  }
}

void BlockedInterrupts::on_read(Address address, std::uint64_t frame) {
  for (Source& source : sources_) {
    if (source.interrupt.latch != address) continue;
    check(source, frames_held_off, frame);
    source.was_rearmed |= source.is_enabled && source.latch_is_full;
    source.latch_is_full = false;
    source.blocked.reset();
  }
}

void BlockedInterrupts::on_write(Address address, std::uint32_t value, const Occasion& when) {
  if (address != hardware_.interrupt_flags && address != hardware_.interrupt_mask) return;
  for (Source& source : sources_) {
    const bool has_bit = (value & source.interrupt.bit) != 0;
    if (address == hardware_.interrupt_mask) {
      source.is_enabled = has_bit;
    } else if (has_bit) {
      source.is_raised = false;
    }
    if (!source.is_enabled || source.is_raised || !source.latch_is_full) {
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
  if (auto* complaint = complaints_.add(LintRule::InterruptBlocked, latch, *source.blocked)) {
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
