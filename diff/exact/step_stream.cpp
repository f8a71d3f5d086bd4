#include "diff/exact/step_stream.hpp"

namespace latchtrace::exact {

Coverage common_coverage(const Coverage& a, const Coverage& b) {
  return {.cycles = a.cycles && b.cycles,
          .beam = a.beam && b.beam,
          .code = a.code && b.code,
          .text_only_code = a.text_only_code || b.text_only_code,
          .interrupts = a.interrupts && b.interrupts && a.accesses && b.accesses,
          .accesses = a.accesses && b.accesses,
          .chips = a.chips && b.chips,
          .registers = a.registers & b.registers,
          .status_bits = a.status_bits & b.status_bits};
}

std::uint64_t HeldStep::instruction() const {
  return frame->first_instruction + std::ranges::count(std::span(frame->steps).first(index),
                                                       StepKind::Instruction, &Step::kind);
}

StepStream::StepStream(FrameSource* frames, HeldStep start, bool interrupts)
    : frames_(frames), at_(std::move(start)), interrupts_(interrupts) {
  if (!at_.frame) at_ = {std::make_shared<Frame>()};
  settle();
}

void StepStream::advance() {
  passed_interrupt_ = passed_gap_ = false;
  if (ended()) return;
  ++at_.index;
  settle();
}

void StepStream::skip_frame() {
  at_.index = at_.frame->steps.size();
  settle();
}

void StepStream::settle() {
  for (;;) {
    if (ended()) {
      SharedFrame next = frames_ != nullptr ? frames_->get(at_.frame->number + 1) : nullptr;
      if (!next) return;
      at_ = {std::move(next)};
      continue;
    }
    const StepKind kind = at_.step().kind;
    if (kind == StepKind::Instruction || (kind == StepKind::Interrupt && interrupts_)) return;
    (kind == StepKind::Gap ? passed_gap_ : passed_interrupt_) = true;
    ++at_.index;
  }
}

std::uint64_t advance_together(Both<StepStream>& streams) {
  streams.a.advance();
  streams.b.advance();
  if (streams.a.passed_gap() == streams.b.passed_gap()) return 0;
  const Side log = streams.a.passed_gap() ? Side::A : Side::B;
  StepStream& whole = streams[other(log)];
  std::uint64_t passed = 0;
  for (; !streams[log].ended() && !whole.ended(); whole.advance(), ++passed) {
    const Step& step = whole.at().step();
    if (step.kind == StepKind::Instruction && step.pc == streams[log].at().step().pc) break;
  }
  return passed;
}

}  // namespace latchtrace::exact
