#pragma once

#include <array>

#include "models/c64/drive/via_timers.hpp"
#include "models/cia/interrupt_logic.hpp"

namespace latchtrace::c64 {

// A MOS 6522, as far as a 1541 wires it: nothing drives CA2, CB1 or CB2, and PB6 never pulses.
// Times count its own clock and never go back.
class Via {
 public:
  enum Register : std::uint8_t {
    PortB,
    PortA,
    DirectionB,
    DirectionA,
    Timer1Low,
    Timer1High,
    Latch1Low,
    Latch1High,
    Timer2Low,
    Timer2High,
    Shifter,
    AuxiliaryControl,
    PeripheralControl,
    Flags,
    Enables,
    PortAWithoutHandshake,
    RegisterCount,
  };

  // The levels that the outside gives to the pins.
  struct Inputs {
    std::uint8_t a = 0xff;
    std::uint8_t b = 0xff;
  };

  std::uint8_t read(Register index, Inputs inputs, Cycle now);
  void write(Register index, std::uint8_t value, Cycle now);
  void change_ca1(bool high, Cycle at);

  // Runs every cycle up to and including `now`.
  void catch_up(Cycle now);
  // request() cannot change by itself before this cycle.
  [[nodiscard]] Cycle next_event() const;
  [[nodiscard]] const cia::Request& request() const { return request_; }

  // Inputs are pulled up.
  [[nodiscard]] std::uint8_t port_a() const { return registers_[PortA] | ~registers_[DirectionA]; }
  [[nodiscard]] std::uint8_t port_b() const { return registers_[PortB] | ~registers_[DirectionB]; }
  [[nodiscard]] bool ca2() const { return (registers_[PeripheralControl] & 0x0eU) != 0x0c; }
  [[nodiscard]] bool cb2() const { return (registers_[PeripheralControl] & 0xe0U) != 0xc0; }
  [[nodiscard]] bool timer_drives_port_b() const { return has(Timer1OnPb7); }
  [[nodiscard]] std::uint8_t written(Register index) const { return registers_[index]; }

  void transfer(StateArchive& archive, Cycle now);

 private:
  enum Source : std::uint8_t {
    Ca1Source = 0x02,
    ShifterSource = 0x04,
    Timer2Source = 0x20,
    Timer1Source = 0x40,
    AllSources = 0x7f,
  };
  enum Auxiliary : std::uint8_t {
    ShiftMode = 0x1c,
    ShiftsOut = 0x10,
    Timer2CountsPulses = 0x20,
    Timer1Repeats = 0x40,
    Timer1OnPb7 = 0x80,
  };
  enum class ShiftClock : std::uint8_t { None, Timer2, System };

  [[nodiscard]] bool has(Auxiliary bit) const { return (registers_[AuxiliaryControl] & bit) != 0; }
  [[nodiscard]] ShiftClock shift_clock() const;
  [[nodiscard]] bool enables(Source source) const { return (registers_[Enables] & source) != 0; }
  void run_timer1(Cycle now);
  void run_timer2(Cycle now);
  void run_shifting_cycle();
  void time_out_timer2(Cycle at);
  void start_shifting(Cycle now);
  void write_timer(Register index, std::uint8_t value, Cycle now);
  void raise(Source source, Cycle at);
  void clear(std::uint8_t sources, Cycle at);
  void drive_pin(Cycle at);

  Cycle time_ = 0;  // the last cycle that has run
  std::array<std::uint8_t, RegisterCount> registers_{};
  ViaTimer1 timer1_;
  ViaTimer2 timer2_;
  bool timer1_armed_ = false;
  bool timer2_armed_ = false;
  bool timer2_stopped_ = false;  // follows its bit a cycle late
  bool pb7_ = true;
  std::uint8_t shift_edges_left_ = 0;
  cia::Request request_;
};

}  // namespace latchtrace::c64
