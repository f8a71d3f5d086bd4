#pragma once

#include <unordered_map>

#include "diff/exact/log_clocks.hpp"
#include "diff/exact/rejoin/context.hpp"

namespace latchtrace::exact {

// Compares how long two runs take for an instruction, and when they are interrupted.
class PairTiming {
 public:
  explicit PairTiming(RejoinContext& context) : context_(context), late_stamps_(context.headers) {}

  // `next` has been advanced past the pair. Returns false if only one run was interrupted.
  bool judge(const StepPair& pair, const Both<StepStream>& next, bool values_agree);
  // For an instruction that has no partner.
  void note_unpaired(Side side, const StepStream& next);

  // The first that differs only because the runs began with the beam in other places.
  [[nodiscard]] const std::optional<Finding>& first_by_phase() const { return first_by_phase_; }

 private:
  void judge_interrupt(const StepPair& pair, const Both<StepStream>& next, Side side);
  void judge_length(const StepPair& pair, const Both<StepStream>& next);
  [[nodiscard]] Finding length_finding(const StepPair& pair) const;

  RejoinContext& context_;
  LateStamps late_stamps_;
  bool has_begun_ = false;
  Both<std::optional<Cycle>> last_interrupt_;
  Both<unsigned> unanswered_{};                        // interrupts since the other run's last
  std::unordered_map<std::uint32_t, Cycle> shortest_;  // by opcode, in the first run
  std::optional<Finding> first_by_phase_;
};

}  // namespace latchtrace::exact
