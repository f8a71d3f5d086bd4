#pragma once

#include "analysis/frame_source.hpp"
#include "analysis/moment.hpp"
#include "diff/both.hpp"

namespace latchtrace::exact {

// What two traces both hold.
Coverage common_coverage(const Coverage& a, const Coverage& b);

// One step of a run; its frame lives as long as it does.
struct HeldStep {
  SharedFrame frame;
  std::size_t index = 0;

  [[nodiscard]] const Step& step() const { return frame->steps[index]; }
  [[nodiscard]] std::span<const Access> accesses() const { return frame->accesses_of(step()); }
  [[nodiscard]] Registers before() const { return frame->before(index); }
  [[nodiscard]] Cycle cycle() const {
    return frame->cycle_of(index < frame->steps.size() ? step().offset : frame->end_offset);
  }
  [[nodiscard]] Moment moment() const { return {frame->number, index}; }
  [[nodiscard]] std::uint64_t instruction() const;
};

// The steps of a run that can be held against another's.
class StepStream {
 public:
  // `frames` may be null, for a run of one frame. Interrupts are passed over unless `interrupts`.
  StepStream(FrameSource* frames, HeldStep start, bool interrupts);

  [[nodiscard]] const HeldStep& at() const { return at_; }
  [[nodiscard]] bool ended() const { return at_.index >= at_.frame->steps.size(); }
  // What the last advance passed over.
  [[nodiscard]] bool passed_interrupt() const { return passed_interrupt_; }
  [[nodiscard]] bool passed_gap() const { return passed_gap_; }

  void advance();
  void skip_frame();

 private:
  void settle();

  FrameSource* frames_;
  HeldStep at_;
  bool interrupts_;
  bool passed_interrupt_ = false;
  bool passed_gap_ = false;
};

// Moves both on. Where a log leaves instructions out, the other run goes on to the one that the log
// has next. Returns how many steps that passed over.
std::uint64_t advance_together(Both<StepStream>& streams);

}  // namespace latchtrace::exact
