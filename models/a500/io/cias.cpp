#include "models/a500/io/cias.hpp"

#include "models/a500/registers.hpp"

namespace latchtrace::a500 {
namespace {

Cycle e_clock(Slot slot) { return slot / slots_per_e_clock; }

constexpr unsigned cia_register(Address address) { return (address >> 8U) & 15U; }

}  // namespace

// A low on address line 12 selects A, and one on line 13 selects B.
bool Cias::is_selected(Chip chip, Address address) { return ((address >> (12U + chip)) & 1U) == 0; }

std::uint16_t Cias::read(Address address, std::uint16_t idle_lines, Slot now) {
  std::uint16_t lines = idle_lines;
  if (is_selected(A, address)) {
    chips_[A].set_port_inputs(inputs_of_a(now), 0xff);
    lines = (lines & 0xff00U) | chips_[A].read(cia_register(address), e_clock(now));
  }
  if (is_selected(B, address)) {
    count_lines(now);
    lines = (lines & 0xffU) | (chips_[B].read(cia_register(address), e_clock(now)) << 8U);
  }
  return lines;
}

std::uint16_t Cias::peek(Address address, std::uint16_t idle_lines, Slot now) const {
  return Cias(*this).read(address, idle_lines, now);
}

void Cias::write(Address address, std::uint16_t value, Slot now) {
  if (is_selected(A, address)) {
    const bool was_pulsing = chips_[A].serial_is_output();
    chips_[A].write(cia_register(address), value, e_clock(now));
    if (was_pulsing && !chips_[A].serial_is_output()) keyboard_.acknowledge(now);
  }
  if (is_selected(B, address)) {
    count_lines(now);
    chips_[B].write(cia_register(address), value >> 8U, e_clock(now));
    count_lines(now);
    drive_.set_controls(chips_[B].port_b(), now);
  }
}

void Cias::reset(Slot now) {
  chips_.fill(cia::Cia::mos8520());
  uncounted_lines_ = 0;
  lines_to_alarm_ = no_alarm;
  drive_.set_controls(chips_[B].port_b(), now);
}

void Cias::count_lines(Slot now) {
  const std::uint32_t early = uncounted_lines_ != 0 && now < line_counts_at_ ? 1 : 0;
  const std::uint32_t lines = std::exchange(uncounted_lines_, early) - early;
  if (lines != 0) chips_[B].pulse_tod(lines, e_clock(now));
  lines_to_alarm_ = chips_[B].tod_pulses_to_alarm().value_or(no_alarm);
}

void Cias::pulse_index(Slot now) { chips_[B].pulse_flag(e_clock(now)); }

Slot Cias::due() const {
  const Cycle next = std::min(chips_[A].next_event(), chips_[B].next_event());
  const Slot timers = next < e_clock(never) ? next * slots_per_e_clock : never;
  const Slot alarm = uncounted_lines_ >= lines_to_alarm_ ? line_counts_at_ : never;
  return std::min({timers, alarm, frame_counts_at_, keyboard_.due()});
}

void Cias::run(Slot now) {
  for (cia::Cia& chip : chips_) chip.catch_up(e_clock(now));
  count_lines(now);
  if (frame_counts_at_ <= now) {
    frame_counts_at_ = never;
    chips_[A].pulse_tod(1, e_clock(now));
  }
  if (keyboard_.due() > now) return;
  if (const auto byte = keyboard_.run(now)) chips_[A].receive_serial(*byte, e_clock(now));
}

std::uint16_t Cias::requests() const {
  return (chips_[A].request().active() ? interrupt::Ports : 0) |
         (chips_[B].request().active() ? interrupt::External : 0);
}

void Cias::transfer(StateArchive& archive) {
  archive(chips_[A], chips_[B], keyboard_, frame_counts_at_, line_counts_at_, uncounted_lines_,
          lines_to_alarm_);
}

}  // namespace latchtrace::a500
