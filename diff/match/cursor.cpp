#include "diff/match/cursor.hpp"

#include "analysis/handler_nesting.hpp"

namespace latchtrace::match {

namespace {

// So many jumps, or so many handlers, with no work between them are an idle stretch.
constexpr unsigned idle_jumps = 32;
constexpr unsigned idle_handlers = 32;

// A handler and those nested in it, the outermost first. Empty if it never ends; the end of the
// trace ends it.
std::vector<HandlerEntry> scan_handler(RunState& run, SharedFrame frame, std::size_t index) {
  HandlerNesting nesting(run.trace.header());
  std::vector<HandlerEntry> found;
  std::vector<std::size_t> open;
  for (;; index = 0) {
    for (; index < frame->steps.size(); ++index) {
      const Step& step = frame->steps[index];
      if (step.kind == StepKind::Interrupt) {
        nesting.enter(*frame, index);
        if (nesting.abandon_if_overdue(frame->number)) return {};
        open.push_back(found.size());
        found.push_back({.start = {frame->number, index, step.pc},
                         .cycle = frame->cycle_of(step.offset),
                         .vector = static_cast<std::uint16_t>(step.code),
                         .sources = static_cast<std::uint16_t>(step.code >> 16U)});
        continue;
      }
      nesting.pass(*frame, index);
      for (; open.size() > nesting.depth(); open.pop_back())
        found[open.back()].end = {frame->number, index + 1};
      if (open.empty()) return found;
    }
    SharedFrame next = run.frames.get(frame->number + 1);
    if (!next) {
      for (const std::size_t each : open) found[each].end = {frame->number, index};
      return found;
    }
    if (nesting.abandon_if_overdue(next->number)) return {};
    frame = std::move(next);
  }
}

}  // namespace

Cursor::Cursor(RunState& run, Moment start, Moment end, bool notes_handler_entries)
    : run_(&run), site_(&run.code.end()), end_(end), notes_handler_entries_(notes_handler_entries) {
  SharedFrame frame = run.frames.get(start.frame());
  enter(frame ? std::move(frame) : std::make_shared<Frame>(), start.step());
  settle();
}

Cursor Cursor::scout_at(Moment moment) const {
  Cursor copy = scout();
  copy.enter(moment.frame() == frame_->number ? frame_ : run_->frames.get(moment.frame()),
             moment.step());
  copy.site_ = &run_->code.end();
  --copy.index_;
  copy.advance_one();
  return copy;
}

void Cursor::enter(SharedFrame frame, std::size_t index) {
  frame_ = std::move(frame);
  steps_ = frame_->steps.data();
  index_ = index;
  limit_ = frame_->steps.size();
  if (frame_->number >= end_.frame()) limit_ = frame_->number == end_.frame() ? end_.step() : 0;
}

// Moves on to a later frame if this one is used up. False at the end of the context.
bool Cursor::find_step() {
  while (index_ >= limit_) {
    SharedFrame next =
        frame_->number < end_.frame() ? run_->frames.get(frame_->number + 1) : nullptr;
    if (!next) {
      index_ = limit_;
      site_ = &run_->code.end();
      return false;
    }
    enter(std::move(next), 0);
  }
  return true;
}

// Passes a step that is no instruction. True if that took a whole handler with it.
bool Cursor::pass_handler() {
  std::vector<HandlerEntry> handler_entries;
  if (steps_[index_].kind == StepKind::Interrupt) {
    handler_entries = scan_handler(*run_, frame_, index_);
  }
  if (handler_entries.empty()) {
    ++index_;
    return false;
  }
  if (notes_handler_entries_) {
    run_->handler_entries.insert(run_->handler_entries.end(), handler_entries.begin(),
                                 handler_entries.end());
    run_->handler_entries_seen += handler_entries.size();
  }
  const Moment end = handler_entries.front().end;
  const SharedFrame frame = end.frame() == frame_->number ? frame_ : run_->frames.get(end.frame());
  enter(frame ? frame : frame_, frame ? end.step() : frame_->steps.size());
  return true;
}

// An idle loop counts once for each frame and interrupt, so that two runs idle in step however many
// turns each of them makes.
void Cursor::settle() {
  const std::uint64_t first_frame = frame_->number;
  unsigned jumps = 0;
  unsigned handlers = 0;
  while (find_step()) {
    if (steps_[index_].kind != StepKind::Instruction) {
      if (handlers >= idle_handlers && index_ > 0) {
        --index_;
        site_ = &run_->code.idle();
        return;
      }
      handlers += pass_handler() ? 1 : 0;
      continue;
    }
    site_ = &run_->code.executed_at(*frame_, steps_[index_]);
    if (site_->role == Site::Role::Work) return;
    depth_ += site_->depth_change;
    jumps += site_->instruction.flow != isa::Flow::Next ? 1 : 0;
    if (jumps > idle_jumps && (handlers != 0 || frame_->number != first_frame)) {
      site_ = &run_->code.idle();
      return;
    }
    ++index_;
  }
}

void Cursor::advance_one() {
  depth_ += site_->depth_change;
  ++index_;
  while (find_step()) {
    if (steps_[index_].kind == StepKind::Instruction) {
      site_ = &run_->code.executed_at(*frame_, steps_[index_]);
      return;
    }
    pass_handler();
  }
}

std::optional<Cycle> Cursor::clocks_since(Moment earlier) const {
  if (earlier.frame() != frame_->number || index_ >= frame_->steps.size()) return std::nullopt;
  Cycle clocks = Cycle{steps_[index_].offset} - steps_[earlier.step()].offset;
  for (std::size_t step = earlier.step(); step < index_; ++step) {
    if (steps_[step].kind != StepKind::Instruction) return std::nullopt;
    clocks -= steps_[step].stall;
  }
  return clocks;
}

std::uint64_t Cursor::instructions_passed() const {
  return frame_->first_instruction +
         std::ranges::count(std::span(steps_, index_), StepKind::Instruction, &Step::kind);
}

}  // namespace latchtrace::match
