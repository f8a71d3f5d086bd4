#include "diff/match/cursor.hpp"

namespace latchtrace::match {

namespace {

// A handler that has not returned by then has taken over from the code that it interrupted.
constexpr std::uint64_t longest_handler = 4;  // frames
constexpr std::size_t deepest_nesting = 12;
// So many jumps, or so many handlers, with no work between them are an idle stretch.
constexpr unsigned idle_jumps = 32;
constexpr unsigned idle_handlers = 32;

// Finds where a handler and those nested in it end. A handler ends when its frame leaves the stack,
// which covers those that drop it instead of returning, as a C64's stable raster routine does.
class HandlerScan {
 public:
  explicit HandlerScan(RunState& run)
      : run_(run),
        has_stack_((run.trace.header().coverage.registers >> run.machine.cpu.stack_pointer & 1U) !=
                   0) {}

  // The outermost comes first. Empty if it never ends; the end of the trace ends it.
  std::vector<HandlerEntry> from(SharedFrame frame, std::size_t index) {
    const std::uint64_t last_frame = frame->number + longest_handler;
    for (; frame->number <= last_frame; index = 0) {
      for (; index < frame->steps.size(); ++index) {
        if (frame->steps[index].kind == StepKind::Interrupt) {
          if (open_.size() == deepest_nesting) return {};
          open(*frame, index);
        } else if (close(*frame, index)) {
          return std::move(found_);
        }
      }
      SharedFrame next = run_.frames.get(frame->number + 1);
      if (!next) {
        for (const Open& handler : open_) found_[handler.index].end = {frame->number, index};
        return std::move(found_);
      }
      frame = std::move(next);
    }
    return {};
  }

 private:
  struct Open {
    std::size_t index;
    std::uint32_t stack;
  };

  [[nodiscard]] std::uint32_t handler_stack(Registers registers) const {
    const std::uint32_t supervisor = run_.machine.cpu.supervisor_bit;
    const bool inactive = (registers[run_.machine.cpu.status] & supervisor) != supervisor;
    return inactive ? registers.back() : registers[run_.machine.cpu.stack_pointer];
  }

  void open(const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    open_.push_back({found_.size(), handler_stack(frame.before(index))});
    found_.push_back({.start = {frame.number, index, step.pc},
                      .cycle = frame.cycle_of(step.offset),
                      .vector = static_cast<std::uint16_t>(step.code),
                      .sources = static_cast<std::uint16_t>(step.code >> 16U)});
  }

  // True once the outermost has ended.
  bool close(const Frame& frame, std::size_t index) {
    constexpr std::uint32_t largest_drop = 96;  // bytes; more is a switch to another stack
    const auto close_innermost = [&] {
      found_[open_.back().index].end = {frame.number, index + 1};
      open_.pop_back();
    };
    if (has_stack_) {
      const std::uint32_t stack = handler_stack(frame.after(index));
      while (!open_.empty() &&
             ((stack - open_.back().stack) & run_.machine.cpu.stack_mask) <= largest_drop) {
        close_innermost();
      }
    } else if (run_.code.executed_at(frame, frame.steps[index]).instruction.flow ==
               isa::Flow::InterruptReturn) {
      close_innermost();
    }
    return open_.empty();
  }

  RunState& run_;
  bool has_stack_;
  std::vector<Open> open_;
  std::vector<HandlerEntry> found_;
};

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
    handler_entries = HandlerScan(*run_).from(frame_, index_);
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

std::uint64_t Cursor::instructions_passed() const {
  return frame_->first_instruction +
         std::ranges::count(std::span(steps_, index_), StepKind::Instruction, &Step::kind);
}

}  // namespace latchtrace::match
