#pragma once

#include <deque>

#include "importer/steps/observation.hpp"
#include "schemas/trace.hpp"

namespace latchtrace::logs {

// A window that slides over a trace's instructions.
class InstructionWindow {
 public:
  static constexpr std::size_t size = 64;

  explicit InstructionWindow(const Trace& trace) : trace_(trace), reader_(trace) { fill(); }

  // Shorter than `size` only at the end of the trace.
  [[nodiscard]] const std::deque<Observation>& instructions() const { return window_; }
  [[nodiscard]] bool at_end() const { return window_.empty(); }

  void advance(std::size_t count = 1) {
    for (; count > 0 && !window_.empty(); --count) window_.pop_front();
    fill();
  }

 private:
  void fill() {
    while (window_.size() < size) {
      if (step_ < frame_.steps.size()) {
        if (frame_.steps[step_].kind == StepKind::Instruction) append();
        ++step_;
      } else if (reader_.next(frame_)) {
        step_ = 0;
      } else {
        return;
      }
    }
  }

  void append() {
    const Step& step = frame_.steps[step_];
    Observation& seen = window_.emplace_back();
    seen.pc = step.pc;
    seen.code.bytes = instruction_bytes(step, frame_.accesses_of(step));
    std::ranges::copy(frame_.before(step_), seen.registers.values.begin());
    seen.cycle = frame_.cycle_of(step.offset);
    seen.beam = trace_.machine().beam(frame_.timing, step.offset);
  }

  const Trace& trace_;
  FrameReader reader_;
  Frame frame_;
  std::size_t step_ = 0;
  std::deque<Observation> window_;
};

}  // namespace latchtrace::logs
