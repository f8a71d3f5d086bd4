#include "models/cia/cia.hpp"

#include <algorithm>

namespace latchtrace::cia {
namespace {

constexpr unsigned register_bits = 0x0f;

// Of both control registers.
constexpr std::uint8_t counts_cnt_pin = 0x20;
// Of control register A.
constexpr std::uint8_t serial_output = 0x40;
constexpr std::uint8_t mains_is_50_hz = 0x80;
// Of control register B. Nothing drives CNT, so it is high and gates nothing.
constexpr std::uint8_t counts_timer_a = 0x40;
constexpr std::uint8_t writes_alarm = 0x80;

constexpr std::uint8_t timer_a_pin = 0x40;
constexpr std::uint8_t timer_b_pin = 0x80;

std::uint8_t with_timer_pin(std::uint8_t levels, const Timer& timer, std::uint8_t pin) {
  if (!timer.is(Timer::DrivesPin)) return levels;
  return timer.pin() ? levels | pin : levels & ~pin;
}

}  // namespace

Cia::Cia(Chip chip, std::uint32_t clock_hz, std::uint32_t mains_hz)
    : chip_(chip),
      clock_hz_(clock_hz),
      mains_hz_(mains_hz),
      tod_(chip),
      interrupts_(chip == Chip::Mos8521) {
  if (chip != Chip::Mos8520) next_mains_pulse_ = clock_hz / mains_hz;
}

Cia Cia::mos6526(std::uint32_t clock_hz, std::uint32_t mains_hz) {
  return {Chip::Mos6526, clock_hz, mains_hz};
}

Cia Cia::mos8521(std::uint32_t clock_hz, std::uint32_t mains_hz) {
  return {Chip::Mos8521, clock_hz, mains_hz};
}

Cia Cia::mos8520() { return {Chip::Mos8520, 0, 0}; }

std::uint8_t Cia::read(unsigned address, Cycle now) {
  catch_up(now);
  switch (const unsigned index = address & register_bits) {
    case PortA:
      return port_a() & inputs_[0];
    case PortB:
      return port_b() & inputs_[1];
    case DirectionA:
      return direction_[0];
    case DirectionB:
      return direction_[1];
    case TimerALow:
      return timer_a_.counter();
    case TimerAHigh:
      return timer_a_.counter() >> 8U;
    case TimerBLow:
      return timer_b_.counter();
    case TimerBHigh:
      return timer_b_.counter() >> 8U;
    case SerialData:
      return serial_.data();
    case ControlA:
      return timer_a_.control();
    case ControlB:
      return timer_b_.control();
    case InterruptControl: {
      const std::uint8_t flags = interrupts_.read(now);
      schedule();
      return flags;
    }
    default:
      return tod_.read(index - Tod0);
  }
}

std::uint8_t Cia::peek(unsigned address, Cycle now) const { return Cia(*this).read(address, now); }

void Cia::write(unsigned address, std::uint8_t value, Cycle now) {
  catch_up(now);
  switch (const unsigned index = address & register_bits) {
    case PortA:
    case PortB:
      data_[index - PortA] = value;
      break;
    case DirectionA:
    case DirectionB:
      direction_[index - DirectionA] = value;
      break;
    case TimerALow:
      timer_a_.write_latch_low(value);
      break;
    case TimerAHigh:
      write_timer_high(timer_a_, value);
      break;
    case TimerBLow:
      timer_b_.write_latch_low(value);
      break;
    case TimerBHigh:
      write_timer_high(timer_b_, value);
      break;
    case SerialData:
      serial_is_output() ? serial_.send(value) : serial_.receive(value);
      break;
    case InterruptControl:
      interrupts_.write(value);
      break;
    case ControlA:
      write_control_a(value);
      break;
    case ControlB:
      timer_b_.write_control(value, (value & (counts_cnt_pin | counts_timer_a)) == 0);
      break;
    default:
      write_tod(index - Tod0, value);
      break;
  }
  schedule();
}

void Cia::write_timer_high(Timer& timer, std::uint8_t value) {
  timer.write_latch_high(value);
  if (chip_ == Chip::Mos8520 && timer.is(Timer::OneShot)) timer.force_load_and_start();
}

void Cia::write_control_a(std::uint8_t value) {
  const bool is_output = (value & serial_output) != 0;
  if (serial_is_output() && !is_output) serial_.become_input();
  if (!serial_is_output() && is_output && serial_.become_output())
    interrupts_.signal(SerialSource, time_);
  timer_a_.write_control(value, (value & counts_cnt_pin) == 0);
}

void Cia::write_tod(unsigned index, std::uint8_t value) {
  const bool alarm = (timer_b_.control() & writes_alarm) != 0 ? tod_.write_alarm(index, value)
                                                              : tod_.write_time(index, value);
  if (alarm) interrupts_.signal(AlarmSource, time_);
}

std::uint8_t Cia::port_b() const {
  const std::uint8_t levels = data_[1] | ~direction_[1];
  return with_timer_pin(with_timer_pin(levels, timer_a_, timer_a_pin), timer_b_, timer_b_pin);
}

void Cia::pulse_tod(std::uint32_t pulses, Cycle now) {
  catch_up(now);
  if (tod_.count_binary(pulses)) interrupts_.signal(AlarmSource, time_);
  schedule();
}

std::optional<std::uint32_t> Cia::tod_pulses_to_alarm() const {
  return tod_.binary_pulses_to_alarm();
}

void Cia::pulse_flag(Cycle now) {
  catch_up(now);
  interrupts_.signal(FlagSource, time_);
  schedule();
}

void Cia::receive_serial(std::uint8_t value, Cycle now) {
  catch_up(now);
  if (serial_is_output()) return;
  serial_.receive(value);
  interrupts_.signal(SerialSource, time_);
  schedule();
}

bool Cia::serial_is_output() const { return (timer_a_.control() & serial_output) != 0; }

bool Cia::timer_b_counts_timer_a() const {
  return timer_b_.is(Timer::Start) && (timer_b_.control() & counts_timer_a) != 0;
}

bool Cia::underflow_of_a_is_passed_on() const {
  return timer_b_counts_timer_a() || serial_.sending();
}

void Cia::catch_up(Cycle now) {
  if (now <= time_) return;
  while (time_ < now) {
    const Cycle cycles = std::min(now - time_, until_something_happens());
    timer_a_.advance(cycles);
    timer_b_.advance(cycles);
    time_ += cycles;
    run_cycle();
  }
  schedule();
}

// Until then only the timers change, and nothing notices their underflows.
Cycle Cia::until_something_happens() const {
  if (interrupts_.busy() || serial_.busy()) return 1;
  Cycle cycles = next_mains_pulse_ - time_;
  if (interrupts_.listens_to(TimerASource) || underflow_of_a_is_passed_on()) {
    cycles = std::min(cycles, timer_a_.until_underflow());
  }
  if (interrupts_.listens_to(TimerBSource)) cycles = std::min(cycles, timer_b_.until_underflow());
  return cycles;
}

// What the rest of the chip does in the cycle that the timers have just passed.
void Cia::run_cycle() {
  interrupts_.tick(time_);
  if (timer_a_.underflowed()) {
    interrupts_.signal(TimerASource, time_);
    if (timer_b_counts_timer_a()) timer_b_.pulse();
  }
  if (timer_b_.underflowed()) {
    interrupts_.signal(TimerBSource, time_);
    // A 6526 loses this flag, though not its interrupt, to a read in the cycle before.
    if (chip_ == Chip::Mos6526 && interrupts_.was_just_read()) interrupts_.forget(TimerBSource);
  }
  if (serial_.tick(timer_a_.underflowed())) interrupts_.signal(SerialSource, time_);
  if (time_ == next_mains_pulse_) count_mains_pulse();
}

void Cia::count_mains_pulse() {
  const unsigned pulses_per_tenth = (timer_a_.control() & mains_is_50_hz) != 0 ? 5 : 6;
  if (tod_.count_mains_pulse(pulses_per_tenth)) interrupts_.signal(AlarmSource, time_);
  const Cycle pulses_so_far = (time_ + 1) * mains_hz_ / clock_hz_;
  next_mains_pulse_ = (pulses_so_far + 1) * clock_hz_ / mains_hz_;
}

void Cia::schedule() {
  if (request().active() || (interrupts_.mask() == 0 && !interrupts_.busy())) {
    next_event_ = never;
  } else {
    next_event_ = time_ + std::min(until_something_happens(), Timer::forever);
  }
}

void Cia::transfer(StateArchive& archive) {
  archive(time_, next_event_, next_mains_pulse_, timer_a_, timer_b_, tod_, serial_, interrupts_,
          data_, direction_, inputs_);
}

}  // namespace latchtrace::cia
