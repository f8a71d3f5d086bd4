#include "models/c64/drive/via.hpp"

#include <algorithm>
#include <bit>

namespace latchtrace::c64 {
namespace {

constexpr std::uint8_t via_top_bit = 0x80;
constexpr std::uint8_t ca1_on_rising_edge = 0x01;
constexpr std::uint8_t shift_edges_per_byte = 16;

}  // namespace

Via::ShiftClock Via::shift_clock() const {
  using enum ShiftClock;
  constexpr std::array by_mode{None, Timer2, System, None, Timer2, Timer2, System, None};
  return by_mode[(registers_[AuxiliaryControl] & ShiftMode) >> 2U];
}

void Via::catch_up(Cycle now) {
  if (now <= time_) return;
  run_timer1(now);
  while (time_ < now) {
    const bool stops = has(Timer2CountsPulses);
    if (shift_clock() != ShiftClock::None) {
      run_shifting_cycle();
    } else {
      run_timer2(stops == timer2_stopped_ ? now : time_ + 1);
    }
    timer2_stopped_ = stops;
  }
}

void Via::run_timer1(Cycle now) {
  const Cycle first = timer1_.next_underflow();
  const Cycle underflows = timer1_.catch_up(now);
  if (underflows == 0 || !timer1_armed_) return;
  raise(Timer1Source, first);
  timer1_armed_ = has(Timer1Repeats);
  if (!timer1_armed_ || underflows % 2 != 0) pb7_ = !pb7_;
}

void Via::run_timer2(Cycle now) {
  if (timer2_stopped_) {
    timer2_.rest();
  } else {
    const Cycle underflow = time_ + timer2_.until_underflow();
    if (underflow <= now) time_out_timer2(underflow);
    timer2_.count(now - time_);
  }
  time_ = now;
}

void Via::run_shifting_cycle() {
  if (shift_clock() == ShiftClock::System || timer2_stopped_) {
    run_timer2(time_ + 1);
    if (shift_clock() != ShiftClock::System) return;
  } else {
    ++time_;
    if (!timer2_.count_lower_half()) return;
    if (timer2_.counter() == 0xffff) time_out_timer2(time_);
  }
  if (shift_edges_left_ == 0) return;
  std::uint8_t& bits = registers_[Shifter];
  if (--shift_edges_left_ % 2 == 0) bits = has(ShiftsOut) ? std::rotl(bits, 1) : (bits << 1U) | 1U;
  if (shift_edges_left_ != 0) return;
  const bool runs_freely = (registers_[AuxiliaryControl] & ShiftMode) == ShiftsOut;
  runs_freely ? void(shift_edges_left_ = shift_edges_per_byte) : raise(ShifterSource, time_);
}

void Via::time_out_timer2(Cycle at) {
  if (std::exchange(timer2_armed_, false)) raise(Timer2Source, at);
}

void Via::start_shifting(Cycle now) {
  clear(ShifterSource, now);
  if (shift_clock() != ShiftClock::None && shift_edges_left_ == 0)
    shift_edges_left_ = shift_edges_per_byte;
}

Cycle Via::next_event() const {
  if (request_.active()) return cia::never;
  Cycle event = timer1_armed_ && enables(Timer1Source) ? timer1_.next_underflow() : cia::never;
  const bool awaits_timer2 = timer2_armed_ && enables(Timer2Source);
  const bool awaits_shifter = shift_edges_left_ != 0 && enables(ShifterSource);
  if (shift_clock() != ShiftClock::None) return awaits_timer2 || awaits_shifter ? time_ + 1 : event;
  if (awaits_timer2 && !(timer2_stopped_ && has(Timer2CountsPulses)))
    event = std::min(event, time_ + timer2_.until_underflow());
  return event;
}

// Port A reads its pins. Port B reads back what was written to its outputs.
std::uint8_t Via::read(Register index, Inputs inputs, Cycle now) {
  catch_up(now);
  switch (index) {
    case PortB: {
      const std::uint8_t value = port_b() & (inputs.b | registers_[DirectionB]);
      return has(Timer1OnPb7) ? (value & ~via_top_bit) | (pb7_ ? via_top_bit : 0) : value;
    }
    case PortA:
      clear(Ca1Source, now);
      [[fallthrough]];
    case PortAWithoutHandshake:
      return port_a() & inputs.a;
    case Timer1Low:
      clear(Timer1Source, now);
      return timer1_.counter(now);
    case Timer1High:
      return timer1_.counter(now) >> 8U;
    case Latch1Low:
      return timer1_.latch();
    case Latch1High:
      return timer1_.latch() >> 8U;
    case Timer2Low:
      clear(Timer2Source, now);
      return timer2_.counter();
    case Timer2High:
      return timer2_.counter() >> 8U;
    case Shifter:
      start_shifting(now);
      return registers_[Shifter];
    case Flags:
      return registers_[Flags] | (request_.active() ? via_top_bit : 0);
    case Enables:
      return registers_[Enables] | via_top_bit;
    default:
      return registers_[index];
  }
}

void Via::write(Register index, std::uint8_t value, Cycle now) {
  catch_up(now);
  if (index >= Timer1Low && index <= Timer2High) return write_timer(index, value, now);
  if (index == Flags) return clear(value, now);
  if (index == PortA) clear(Ca1Source, now);
  if (index == Shifter) start_shifting(now);
  if (index == AuxiliaryControl && (value & Timer1OnPb7) != 0 && !has(Timer1OnPb7)) pb7_ = true;
  if (index == Enables) {
    const std::uint8_t enabled = registers_[Enables];
    registers_[Enables] =
        ((value & via_top_bit) != 0 ? enabled | value : enabled & ~value) & AllSources;
    return drive_pin(now);
  }
  registers_[index == PortAWithoutHandshake ? PortA : index] = value;
}

void Via::write_timer(Register index, std::uint8_t value, Cycle now) {
  if (index == Timer1Low || index == Latch1Low) return timer1_.set_latch_low(value);
  if (index == Timer2Low) return timer2_.set_latch(value);
  if (index == Timer2High) {
    timer2_.restart(value);
    timer2_armed_ = true;
    return clear(Timer2Source, now);
  }
  timer1_.set_latch_high(value);
  clear(Timer1Source, now);
  if (index == Latch1High) return;
  timer1_.restart(now);
  timer1_armed_ = true;
  pb7_ = false;
}

void Via::change_ca1(bool high, Cycle at) {
  if (high == ((registers_[PeripheralControl] & ca1_on_rising_edge) != 0)) raise(Ca1Source, at);
}

// Sources may be raised out of order, as long as no access comes between them.
void Via::raise(Source source, Cycle at) {
  registers_[Flags] |= source;
  if (enables(source) && request_.active()) request_.from = std::min(request_.from, at);
  drive_pin(at);
}

void Via::clear(std::uint8_t sources, Cycle at) {
  registers_[Flags] &= ~sources;
  drive_pin(at);
}

void Via::drive_pin(Cycle at) {
  const bool low = (registers_[Flags] & registers_[Enables]) != 0;
  if (low == request_.active()) return;
  request_ = low ? cia::Request{.from = at} : cia::Request{request_.from, at};
}

void Via::transfer(StateArchive& archive, Cycle now) {
  archive(time_, registers_, timer1_, timer2_, timer1_armed_, timer2_armed_, timer2_stopped_, pb7_,
          shift_edges_left_, request_);
  archive.require_within(now - 1, now, time_);
}

}  // namespace latchtrace::c64
