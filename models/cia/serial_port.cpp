#include "models/cia/serial_port.hpp"

namespace latchtrace::cia {
namespace {

constexpr std::uint8_t edges_per_byte = 16;

constexpr std::uint8_t ago(unsigned cycles) { return 1U << cycles; }

}  // namespace

bool SerialPort::busy() const {
  return has(JustWritten) || has(JustUnderflowed) || last_bit_began_ != 0 ||
         clock_was_low_ != (clock_is_low() ? 0xff : 0);
}

// The clock follows the rising edge of the timer's output, so a timer that underflows in every
// cycle stalls it. The flag rises four cycles after the last bit has begun.
bool SerialPort::tick(bool timer_underflowed) {
  last_bit_began_ <<= 1U;
  const bool stalled = has(JustUnderflowed) && edges_left_ != edges_per_byte;
  if (timer_underflowed && sending() && !stalled && --edges_left_ == 1) last_bit_began_ |= ago(0);
  clock_was_low_ = (clock_was_low_ << 1U) | (clock_is_low() ? ago(0) : 0);
  if (has(JustWritten)) state_ |= Waiting;
  if (has(Waiting) && edges_left_ <= 1) {
    edges_left_ += edges_per_byte;
    state_ &= ~Waiting;
  }
  state_ &= ~(JustWritten | JustUnderflowed);
  if (timer_underflowed && sending()) state_ |= JustUnderflowed;
  return (last_bit_began_ & ago(4)) != 0;
}

void SerialPort::send(std::uint8_t value) {
  data_ = value;
  state_ |= JustWritten;
}

void SerialPort::become_input() {
  const bool bit_just_began =
      (clock_was_low_ & (ago(1) | ago(2))) == ago(1) && (last_bit_began_ & ago(1)) == 0;
  state_ = bit_just_began || (clock_was_low_ & (ago(3) | ago(4))) != 0 ? BrokenOff : 0;
  edges_left_ = clock_was_low_ = 0;
}

// A byte that was broken off in the middle of a bit is reported as sent when the port next drives.
bool SerialPort::become_output() {
  const bool was_broken_off = has(BrokenOff);
  state_ = 0;
  return was_broken_off;
}

}  // namespace latchtrace::cia
