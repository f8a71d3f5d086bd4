#pragma once

#include "diff/match/run_state.hpp"

namespace latchtrace::match {

// Walks one context of a run, the main program or one entry into a handler, from one working
// instruction to the next. It passes over control-only instructions and over the handlers that
// interrupt the context.
class Cursor {
 public:
  // At the first working instruction from `start` on. It stays at the End site once it reaches
  // `end`. If `notes_handler_entries`, the handlers that it passes are added to the run's.
  Cursor(RunState& run, Moment start, Moment end, bool notes_handler_entries);

  // A copy that leaves no mark on the run.
  [[nodiscard]] Cursor scout() const {
    Cursor copy = *this;
    copy.notes_handler_entries_ = false;
    return copy;
  }
  // A scout at a step that this cursor has passed, even if it only steers the flow.
  [[nodiscard]] Cursor scout_at(Moment moment) const;

  void advance() {
    unsigned control_only = 0;
    depth_ += site_->depth_change;
    while (++index_ < limit_ && steps_[index_].kind == StepKind::Instruction &&
           ++control_only < 8) {
      site_ = &run_->code.executed_at(*frame_, steps_[index_]);
      if (site_->role == Site::Role::Work) return;
      depth_ += site_->depth_change;
    }
    settle();
  }
  // Passes whole turns of a loop that begins here, up to the last that begins in this frame.
  void skip_turns(std::size_t period) {
    while (index_ + period < limit_ && steps_[index_ + period].pc == site_->pc &&
           steps_[index_ + period].kind == StepKind::Instruction) {
      index_ += period;
    }
  }
  // To the context's next instruction, even if it only steers the flow.
  void advance_one();

  [[nodiscard]] Site& site() const { return *site_; }
  [[nodiscard]] bool at_end() const { return site_->role == Site::Role::End; }
  [[nodiscard]] bool at_work() const { return site_->role == Site::Role::Work; }
  [[nodiscard]] int depth() const { return depth_; }  // calls less returns
  [[nodiscard]] RunState& run() const { return *run_; }
  [[nodiscard]] const Frame& frame() const { return *frame_; }
  [[nodiscard]] std::uint64_t frame_number() const { return frame_->number; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] Moment moment() const {
    return {frame_->number, index_, index_ < limit_ ? steps_[index_].pc : 0};
  }
  [[nodiscard]] Cycle cycle() const {
    return frame_->cycle_of(index_ < frame_->steps.size() ? steps_[index_].offset
                                                          : frame_->end_offset);
  }
  [[nodiscard]] std::uint64_t instructions_passed() const;

  // Only at an instruction.
  [[nodiscard]] Registers before() const { return frame_->before(index_); }
  [[nodiscard]] Registers after() const { return frame_->after(index_); }
  [[nodiscard]] std::span<const Access> accesses() const {
    return frame_->accesses_of(steps_[index_]);
  }
  [[nodiscard]] DataAccesses data() const {
    return site_->touches_memory ? data_accesses(site_->instruction, accesses()) : DataAccesses{};
  }

  // Near the top of the stack. A frame pointer reaches no further in the programs of these
  // machines.
  [[nodiscard]] bool is_on_stack(Address address) const {
    constexpr Address below = 64;
    constexpr Address above = 192;
    const CpuLayout& cpu = run_->machine.cpu;
    const Address top = cpu.stack_base + before()[cpu.stack_pointer];
    return address - cpu.stack_base <= cpu.stack_mask && address - (top - below) < below + above;
  }
  // Up to a later step of this frame, without DMA. Nothing if a handler ran in between.
  [[nodiscard]] std::optional<Cycle> clocks_since(Moment earlier) const;

 private:
  void enter(SharedFrame frame, std::size_t index);
  void settle();
  bool find_step();
  bool pass_handler();

  RunState* run_;
  SharedFrame frame_;
  const Step* steps_ = nullptr;
  std::size_t index_ = 0;
  std::size_t limit_ = 0;  // the end of the frame or of the context
  Site* site_;
  int depth_ = 0;
  Moment end_;
  bool notes_handler_entries_;
};

}  // namespace latchtrace::match
