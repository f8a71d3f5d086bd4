#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/state_archive.hpp"

namespace latchtrace::cia {

enum class Chip : std::uint8_t { Mos6526, Mos8520, Mos8521 };

// The 6526's and 8521's twelve-hour clock in BCD, or the 8520's 24-bit counter. Reading the top
// register freezes what is read, and writing it stops the count, until the lowest is read or
// written. Each function that returns a bool says whether it set the alarm off.
class TimeOfDay {
 public:
  explicit TimeOfDay(Chip chip);

  std::uint8_t read(unsigned index);
  bool write_time(unsigned index, std::uint8_t value);
  bool write_alarm(unsigned index, std::uint8_t value);

  bool count_mains_pulse(unsigned pulses_per_tenth);
  bool count_binary(std::uint32_t pulses);
  [[nodiscard]] std::optional<std::uint32_t> binary_pulses_to_alarm() const;

  void transfer(StateArchive& archive) { archive(time_, alarm_, frozen_time_, divider_, stopped_); }

 private:
  [[nodiscard]] unsigned top_index() const { return chip_ == Chip::Mos8520 ? 2 : 3; }
  bool replace_byte(std::uint32_t& word, unsigned index, std::uint8_t value);
  void count_tenth();

  Chip chip_;
  std::uint32_t time_;  // register 0 is the lowest byte
  std::uint32_t alarm_ = 0;
  std::optional<std::uint32_t> frozen_time_;
  std::uint8_t divider_ = 0;
  bool stopped_ = true;
};

}  // namespace latchtrace::cia
