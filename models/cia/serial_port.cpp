#include "models/cia/serial_port.hpp"

namespace latchtrace::cia {

bool SerialPort::tick(bool timer_underflowed) {
  const bool done = (stages_ & 1U) != 0;
  stages_ >>= 1U;
  if (!timer_underflowed) return done;
  if (edges_left_ == 0 && waiting_ != 0) {
    edges_left_ = 16;
    waiting_ = 0;
  }
  if (edges_left_ != 0 && --edges_left_ == 1) stages_ |= 2U;
  return done;
}

void SerialPort::send(std::uint8_t value) {
  data_ = value;
  waiting_ = 1;
}

bool SerialPort::turn_round() {
  edges_left_ = waiting_ = 0;
  return false;
}

}  // namespace latchtrace::cia
