#pragma once

#include <vector>

#include "models/c64/c64.hpp"

namespace latchtrace::exact {

// How long the KERNAL's timer had run, at the entry, in the emulator behind a log. Each of its
// interrupts and reads votes for the phases that would explain it, or against those that it rules
// out.
class TimerPhase {
 public:
  // `has_run` is the phase that the model was started with.
  TimerPhase(c64::C64& machine, std::uint32_t has_run);

  // Of every write to a chip, at its register's first address.
  void note_write(Address address, std::uint8_t value);

  // The log shows that the timer asked for an interrupt after one cycle of the model's clock, and
  // by another.
  void note_request(Cycle after, Cycle by);
  // Or that it asked at least, or at most, so many times.
  void note_requests_at_least(Cycle count, Cycle after, Cycle by);
  void note_requests_at_most(Cycle count, Cycle after, Cycle by);
  // The step that has just ended read `value` from the low or the high byte.
  void note_read(bool is_high, std::uint8_t value);
  // Or it read and cleared the timer's flag.
  void note_flag(bool is_set);
  // After those, and also where the log shows no value, as the read may clear that flag.
  void note_chip_read(Address address);

  // The model's own, unless another explains more.
  [[nodiscard]] std::uint32_t likeliest() const;

 private:
  // For `count` counts from `counter` on, as the timer stands now.
  void vote(Cycle counter, Cycle count, int weight = 1);
  // For the phases in which the `number`th request, from 0, comes in that time.
  void vote_on_request(Cycle number, Cycle after, Cycle by, int weight);
  void note_underflow(Cycle after, Cycle by, int weight = 1);

  c64::C64& machine_;
  std::uint32_t has_run_;
  Cycle flag_cleared_;
  bool is_inherited_ = true;  // until the program loads it, which gives it a phase of its own
  bool runs_ = true;
  std::vector<std::int64_t> changes_;  // of the votes, from each phase to the next
};

}  // namespace latchtrace::exact
