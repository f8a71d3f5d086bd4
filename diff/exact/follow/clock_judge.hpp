#pragma once

#include <array>

#include "diff/exact/follow/context.hpp"

namespace latchtrace::exact {

// Says why an instruction takes another time in the log, by what the model's chips did meanwhile.
class ClockJudge {
 public:
  explicit ClockJudge(FollowContext& context) : context_(context) {}

  // From an instruction's start to the next one's, in cycles.
  struct Lengths {
    Cycle in_model = 0;
    Cycle in_log = 0;
    Cycle stall = 0;        // of the model's
    Cycle next_in_log = 0;  // of the instruction after it
    bool with_interrupt = false;
  };

  // After each instruction in which the model waited for the bus.
  void note_stall();
  // Before the model's clock is moved.
  void judge(const Lengths& lengths);

 private:
  struct Verdict {
    Behaviour behaviour;
    std::string detail;
  };

  [[nodiscard]] Verdict of_model_stall(const Lengths& lengths) const;
  [[nodiscard]] Verdict of_log_stall(const Lengths& lengths) const;
  [[nodiscard]] Beam stall_start() const;

  FollowContext& context_;
  std::uint8_t fetched_ = 0;                               // sprites, at the last stall
  std::array<Cycle, 8> fetched_from_{}, fetched_until_{};  // each sprite's latest DMA
};

}  // namespace latchtrace::exact
