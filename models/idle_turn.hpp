#pragma once

#include "models/event_log.hpp"

namespace latchtrace {

// One turn of a short loop that writes nothing and ends as it began. Programs spend most of their
// time in such a loop, and for as long as it would read the same, a model copies the turn in its
// log.
template <std::size_t RegisterCount>
class IdleTurn {
 public:
  static constexpr std::size_t most_steps = 6;
  static constexpr std::size_t most_accesses = 24;
  using Row = std::array<std::uint32_t, RegisterCount>;

  // Takes the last steps of the log, if they are such a turn from `pc` back to it, none had to
  // wait, and the model can repeat each step and access. Otherwise it stays as it was.
  template <class StepTest, class AccessTest>
  bool take(const EventLog& log, Address pc, Cycle now, StepTest can_repeat_step,
            AccessTest can_repeat_read) {
    const std::span<const Step> logged = log.steps();
    for (std::size_t first = logged.size(); first > 0 && logged.size() - first < most_steps;) {
      const Step& step = logged[--first];
      if (step.kind != StepKind::Instruction || step.stall != 0 || !can_repeat_step(step))
        return false;
      if (step.pc != pc) continue;
      const std::span<const Access> accesses = log.accesses_from(step);
      const auto can_repeat = [&](Access each) {
        return !each.is_write() && can_repeat_read(each);
      };
      if (accesses.size() > most_accesses || !std::ranges::all_of(accesses, can_repeat) ||
          !std::ranges::equal(log.before(first), log.before(logged.size()))) {
        return false;
      }
      copy_from(log, first, now);
      return true;
    }
    return false;
  }

  // Their offsets and accesses are counted from the turn's start.
  [[nodiscard]] std::span<const Step> steps() const { return {steps_.data(), step_count_}; }
  [[nodiscard]] std::span<const Access> accesses() const {
    return {accesses_.data(), access_count_};
  }
  // After each step. The last are also those before the first.
  [[nodiscard]] std::span<const Row> registers() const { return {rows_.data(), step_count_}; }
  [[nodiscard]] Cycle length() const { return length_; }

  void log_again(EventLog& log, Cycle now) const {
    log.repeat_steps(now, steps(), accesses(), rows_.data());
  }

 private:
  void copy_from(const EventLog& log, std::size_t first, Cycle now) {
    const std::span<const Step> turn = log.steps().subspan(first);
    const std::span<const Access> accesses = log.accesses_from(turn.front());
    length_ = log.offset_of(now) - turn.front().offset;
    step_count_ = turn.size();
    access_count_ = accesses.size();
    std::ranges::copy(accesses, accesses_.begin());
    for (std::size_t i = 0; i < step_count_; ++i) {
      steps_[i] = turn[i];
      steps_[i].offset -= turn.front().offset;
      steps_[i].first_access -= turn.front().first_access;
      std::ranges::copy(log.before(first + i + 1), rows_[i].begin());
    }
  }

  Cycle length_ = 0;
  std::size_t step_count_ = 0;
  std::size_t access_count_ = 0;
  std::array<Step, most_steps> steps_{};
  std::array<Row, most_steps> rows_{};
  std::array<Access, most_accesses> accesses_{};
};

}  // namespace latchtrace
