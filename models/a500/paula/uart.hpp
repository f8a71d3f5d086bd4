#pragma once

#include "models/a500/agenda.hpp"

namespace latchtrace::a500 {

// The serial port with nothing plugged in: words take their time to leave, and none arrives.
class Uart {
 public:
  explicit Uart(Agenda& agenda) : agenda_(agenda) {}

  void write_period(std::uint16_t value) { bit_time_ = (value & 0x7fff) + 1; }
  void write_data(std::uint16_t value, Slot now) {
    waiting_ = value;
    if (due_ == never) due_ = now + 1;
  }

  // SERDATR; `requested` is INTREQ.
  [[nodiscard]] std::uint16_t status(std::uint16_t requested) const {
    return ((requested & interrupt::SerialFull) != 0 ? ReceiverFull : 0) |
           (waiting_ == 0 ? BufferEmpty : 0) | (due_ == never ? ShifterEmpty : 0) | LineIsHigh;
  }

  [[nodiscard]] Slot due() const { return due_; }
  // The shift register is free. It sends a start bit, and then the word up to its top set bit.
  void run(Slot now) {
    due_ = never;
    if (waiting_ == 0) return;
    due_ = now + (1 + std::bit_width(std::exchange(waiting_, 0))) * bit_time_;
    agenda_.interrupt(now + 1, interrupt::SerialEmpty);
  }

  void transfer(StateArchive& archive) {
    archive(due_, bit_time_, waiting_);
    archive.require_within(1, 0x8000, bit_time_);
  }

 private:
  enum Status : std::uint16_t {
    LineIsHigh = 0x0800,
    ShifterEmpty = 0x1000,
    BufferEmpty = 0x2000,
    ReceiverFull = 0x4000,
  };

  Agenda& agenda_;
  Slot due_ = never;
  Slot bit_time_ = 1;
  std::uint16_t waiting_ = 0;
};

}  // namespace latchtrace::a500
