#pragma once

#include <cstdint>

namespace latchtrace::cia {

// The shift register. As an output it sends a bit for every two underflows of timer A.
class SerialPort {
 public:
  // Passes one cycle; those in which it is neither busy() nor sending() may be left out.
  // True if the interrupt flag rises.
  bool tick(bool timer_underflowed);
  void send(std::uint8_t value);
  void receive(std::uint8_t value) { data_ = value; }
  void become_input();
  // True if the interrupt flag rises.
  bool become_output();

  [[nodiscard]] std::uint8_t data() const { return data_; }
  [[nodiscard]] bool busy() const;
  [[nodiscard]] bool sending() const { return edges_left_ != 0; }

 private:
  enum State : std::uint8_t {
    JustWritten = 0x01,
    Waiting = 0x02,  // a byte, for the one before it to leave
    JustUnderflowed = 0x04,
    BrokenOff = 0x08,  // in the middle of a bit
  };

  [[nodiscard]] bool has(State state) const { return (state_ & state) != 0; }
  [[nodiscard]] bool clock_is_low() const { return edges_left_ % 2 != 0; }

  std::uint8_t data_ = 0;
  std::uint8_t state_ = 0;
  std::uint8_t edges_left_ = 0;
  // Bit n tells of n cycles ago.
  std::uint8_t clock_was_low_ = 0;
  std::uint8_t last_bit_began_ = 0;
};

}  // namespace latchtrace::cia
