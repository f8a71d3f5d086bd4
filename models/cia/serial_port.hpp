#pragma once

#include "models/state_archive.hpp"

namespace latchtrace::cia {

// The shift register. As an output it sends a bit for every two underflows of timer A.
class SerialPort {
 public:
  // Passes one cycle; those in which it is not busy() and no underflow comes may be left out.
  // True if the interrupt flag rises.
  bool tick(bool timer_underflowed);
  void send(std::uint8_t value);
  void receive(std::uint8_t value) { data_ = value; }
  // The pin changes direction. True if the interrupt flag rises.
  bool turn_round();

  [[nodiscard]] std::uint8_t data() const { return data_; }
  [[nodiscard]] bool busy() const { return stages_ != 0; }
  [[nodiscard]] bool sending() const { return edges_left_ != 0 || waiting_ != 0; }

 private:
  std::uint8_t data_ = 0;
  std::uint8_t edges_left_ = 0;
  std::uint8_t waiting_ = 0;
  std::uint8_t stages_ = 0;
};

}  // namespace latchtrace::cia
