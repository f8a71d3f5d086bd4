#include "models/cia/time_of_day.hpp"

#include <algorithm>

namespace latchtrace::cia {
namespace {

constexpr std::uint32_t clock_bits = 0x9f7f7f0f;
constexpr std::uint32_t counter_bits = 0x00ffffff;
constexpr std::uint32_t half_counter_range = 0x1000;
constexpr unsigned hours_index = 3;
constexpr unsigned hours_shift = 24;
constexpr std::uint8_t afternoon = 0x80;
constexpr std::uint8_t hour_digits = 0x1f;
constexpr unsigned divider_states = 6;

// Each digit is a binary counter that carries only from its last valid value.
struct ClockDigit {
  unsigned shift;
  unsigned mask;
  unsigned last;
};
constexpr ClockDigit digits_below_hours[] = {
    {0, 0xf, 9}, {8, 0xf, 9}, {12, 0x7, 5}, {16, 0xf, 9}, {20, 0x7, 5}};

// AM and PM change on the way from 11 to 12.
std::uint8_t next_hour(std::uint8_t hours) {
  const std::uint8_t half = hours & afternoon;
  switch (hours & hour_digits) {
    case 0x09:
      return half | 0x10U;
    case 0x11:
      return (half ^ afternoon) | 0x12U;
    case 0x12:
      return half | 0x01U;
    default:
      return (hours & 0xf0U) | ((hours + 1) & 0x0fU);
  }
}

}  // namespace

TimeOfDay::TimeOfDay(Chip chip)
    : chip_(chip), time_(chip == Chip::Mos8520 ? 0 : 1U << hours_shift) {}

std::uint8_t TimeOfDay::read(unsigned index) {
  const std::uint32_t shown = frozen_time_.value_or(time_);
  if (index == top_index()) frozen_time_ = shown;
  if (index == 0) frozen_time_.reset();
  return shown >> (8 * index);
}

bool TimeOfDay::write_time(unsigned index, std::uint8_t value) {
  if (index == top_index()) stopped_ = true;
  if (index == 0 && stopped_) {
    stopped_ = false;
    divider_ = 0;
  }
  // The logic that changes AM and PM also sees a 12 that is written.
  if (index == hours_index && (value & hour_digits) == 0x12) value ^= afternoon;
  return replace_byte(time_, index, value);
}

bool TimeOfDay::write_alarm(unsigned index, std::uint8_t value) {
  return replace_byte(alarm_, index, value);
}

bool TimeOfDay::replace_byte(std::uint32_t& word, unsigned index, std::uint8_t value) {
  const bool matched = time_ == alarm_;
  word = (word & ~(0xffU << (8 * index))) | (std::uint32_t{value} << (8 * index));
  word &= chip_ == Chip::Mos8520 ? counter_bits : clock_bits;
  return !matched && time_ == alarm_;
}

bool TimeOfDay::count_mains_pulse(unsigned pulses_per_tenth) {
  if (stopped_) return false;
  if (++divider_ != pulses_per_tenth) {
    divider_ %= divider_states;
    return false;
  }
  divider_ = 0;
  count_tenth();
  return time_ == alarm_;
}

void TimeOfDay::count_tenth() {
  for (const auto [shift, mask, last] : digits_below_hours) {
    const unsigned digit = (time_ >> shift) & mask;
    time_ &= ~(mask << shift);
    if (digit == last) continue;
    time_ |= ((digit + 1) & mask) << shift;
    return;
  }
  time_ = std::uint32_t{next_hour(time_ >> hours_shift)} << hours_shift;
}

bool TimeOfDay::count_binary(std::uint32_t pulses) {
  const std::optional<std::uint32_t> to_alarm = binary_pulses_to_alarm();
  if (!to_alarm) return false;
  time_ = (time_ + pulses) & counter_bits;
  return pulses >= *to_alarm;
}

std::optional<std::uint32_t> TimeOfDay::binary_pulses_to_alarm() const {
  if (stopped_) return std::nullopt;
  const auto pulses_to = [this](std::uint32_t time) {
    return ((time - time_ - 1) & counter_bits) + 1;
  };
  // The upper half takes its carry a moment after the lower has wrapped, so the count passes from
  // $001fff to $002000 by way of $001000, and the alarm sees that.
  if (alarm_ % half_counter_range != 0) return pulses_to(alarm_);
  return std::min(pulses_to(alarm_), pulses_to(alarm_ + half_counter_range));
}

}  // namespace latchtrace::cia
