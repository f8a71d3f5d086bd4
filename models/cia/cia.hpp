#pragma once

#include <array>
#include <optional>

#include "models/cia/interrupt_logic.hpp"
#include "models/cia/serial_port.hpp"
#include "models/cia/time_of_day.hpp"
#include "models/cia/timer.hpp"

namespace latchtrace::cia {

enum Register : std::uint8_t {
  PortA,
  PortB,
  DirectionA,
  DirectionB,
  TimerALow,
  TimerAHigh,
  TimerBLow,
  TimerBHigh,
  Tod0,
  Tod1,
  Tod2,
  Tod3,
  SerialData,
  InterruptControl,
  ControlA,
  ControlB,
};

// A MOS 6526, 8521 or 8520. Times count the chip's own clock (the Amiga's E clock) from 0 and never
// go back. Every call that takes `now` catches up first, so nothing needs to be called regularly.
class Cia {
 public:
  // The C64's chip. Its clock of the day is fed from the mains.
  static Cia mos6526(std::uint32_t clock_hz, std::uint32_t mains_hz);
  // The C64C's, whose interrupts come a cycle sooner.
  static Cia mos8521(std::uint32_t clock_hz, std::uint32_t mains_hz);
  // The Amiga's. It has a 24-bit counter in that place, which pulse_tod() feeds.
  static Cia mos8520();

  // Only the low four bits of `address` count.
  std::uint8_t read(unsigned address, Cycle now);
  void write(unsigned address, std::uint8_t value, Cycle now);
  [[nodiscard]] std::uint8_t peek(unsigned address, Cycle now) const;

  // Runs every cycle up to and including `now`.
  void catch_up(Cycle now);
  // request() cannot change by itself before this cycle. Any call that takes `now` may move it.
  [[nodiscard]] Cycle next_event() const { return next_event_; }
  [[nodiscard]] const Request& request() const { return interrupts_.request(); }

  // What the chip puts on a port. Inputs are pulled up.
  [[nodiscard]] std::uint8_t port_a() const { return data_[0] | ~direction_[0]; }
  [[nodiscard]] std::uint8_t port_b() const;
  [[nodiscard]] bool timers_drive_port_b() const {
    return timer_a_.is(Timer::DrivesPin) || timer_b_.is(Timer::DrivesPin);
  }
  [[nodiscard]] std::uint8_t direction_a() const { return direction_[0]; }
  [[nodiscard]] std::uint8_t direction_b() const { return direction_[1]; }
  // A clear bit is a pin that something outside holds low.
  void set_port_inputs(std::uint8_t a, std::uint8_t b) { inputs_ = {a, b}; }

  // Pulses on the 8520's TOD pin, the last of them at `now`.
  void pulse_tod(std::uint32_t pulses, Cycle now);
  // How many more set the alarm off, if the counter runs.
  [[nodiscard]] std::optional<std::uint32_t> tod_pulses_to_alarm() const;
  void pulse_flag(Cycle now);
  // The eighth bit of `value` arrives on the serial pin. It is lost if the pin is an output.
  void receive_serial(std::uint8_t value, Cycle now);
  [[nodiscard]] bool serial_is_output() const;

  [[nodiscard]] const Timer& timer_a() const { return timer_a_; }
  [[nodiscard]] const Timer& timer_b() const { return timer_b_; }
  [[nodiscard]] std::uint8_t interrupt_mask() const { return interrupts_.mask(); }

  void transfer(StateArchive& archive);

 private:
  Cia(Chip chip, std::uint32_t clock_hz, std::uint32_t mains_hz);

  void run_cycle();
  void count_mains_pulse();
  [[nodiscard]] Cycle until_something_happens() const;
  [[nodiscard]] bool timer_b_counts_timer_a() const;
  [[nodiscard]] bool underflow_of_a_is_passed_on() const;
  void schedule();
  void write_timer_high(Timer& timer, std::uint8_t value);
  void write_control_a(std::uint8_t value);
  void write_tod(unsigned index, std::uint8_t value);

  Chip chip_;
  std::uint32_t clock_hz_;
  std::uint32_t mains_hz_;

  Cycle time_ = 0;  // the last cycle that has run
  Cycle next_event_ = never;
  Cycle next_mains_pulse_ = never;
  Timer timer_a_;
  Timer timer_b_;
  TimeOfDay tod_;
  SerialPort serial_;
  InterruptLogic interrupts_;
  std::array<std::uint8_t, 2> data_{};
  std::array<std::uint8_t, 2> direction_{};
  std::array<std::uint8_t, 2> inputs_{0xff, 0xff};
};

}  // namespace latchtrace::cia
