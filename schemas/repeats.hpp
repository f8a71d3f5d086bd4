#pragma once

// From a Repeat to the steps that it stands for.

#include "schemas/frame.hpp"

namespace latchtrace {

// A delay from a file may be too long for the offset, and must not spill into the value.
constexpr Access put_off(Access access, std::uint64_t clocks) {
  constexpr std::uint64_t offset = std::uint64_t{Access::max_offset} << Access::offset_shift;
  return Access(access.bits() ^ ((access.bits() ^ access.later_by(clocks).bits()) & offset));
}

inline std::span<const Step> turn_before(const Frame& frame, const Repeat& repeat) {
  return {frame.steps.data() + repeat.position - repeat.step_count, repeat.step_count};
}

inline std::span<const TurnWait> waits_of(const Frame& frame, const Repeat& repeat) {
  return {frame.turn_waits.data() + repeat.first_wait, repeat.wait_count};
}

// For one from a file: whether it names only steps, accesses and registers that its turn has.
bool can_follow(const Frame& frame, const Repeat& repeat, std::span<const TurnWait> waits);

// The turn that a Repeat makes again, as if nothing had waited.
class RepeatedTurn {
 public:
  void begin(const Frame& frame, const Repeat& repeat, std::span<const TurnWait> waits);
  [[nodiscard]] std::size_t access_count() const { return access_count_; }
  // From that step and access on, for which `frame` must have room. Gives the offset of its end.
  std::uint32_t write_all(Frame& frame, std::size_t step, std::size_t access) const;

 private:
  static constexpr std::size_t most_registers = m68000_register::Count;

  template <std::size_t Count>
  std::uint32_t write_rows_of(Frame& frame, std::size_t step, std::size_t access) const;

  Repeat repeat_;
  std::span<const TurnWait> waits_;  // of the turns to come
  std::size_t access_count_ = 0;
  std::uint32_t length_ = 0;
  std::uint32_t column_read_at_ = 0;  // in the turn that was run
  // Offsets and accesses count from the turn's start.
  std::array<Step, Repeat::most_steps> steps_{};
  std::array<Access, Repeat::most_accesses> accesses_{};
  std::array<std::uint32_t, Repeat::most_steps * most_registers> registers_{};  // after each step
};

// Makes `whole` the same frame with every turn written out.
void unroll(const Frame& frame, Frame& whole);

}  // namespace latchtrace
