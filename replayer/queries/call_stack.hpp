#pragma once

#include <optional>
#include <vector>

#include "replayer/known_steps.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace {

// A routine or handler that has been entered and has not returned.
struct Call {
  Address site = 0;                // of the call, or of the instruction that an interrupt put off
  std::optional<Address> routine;  // known once it runs
  bool is_interrupt = false;
  std::uint32_t sources = 0;  // of an interrupt
  bool supervisor = false;    // which of the 68000's stacks holds the return address
  Address slot = 0;           // that stack's pointer just after the call
  Cycle cycle = 0;            // when the call began; 0 for one that was only found on the stack
};

// Follows calls and returns by the stack pointer, so that a program may drop a return address, or
// push one and "return" to it, or start its stack afresh.
class CallTracker {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void entered(const Call& call) = 0;
    // An abandoned call lost its return address, and is noticed only at a later call or return.
    virtual void left(const Call& call, Cycle at, bool abandoned) = 0;
  };

  explicit CallTracker(const Header& header, Listener* listener = nullptr)
      : cpu_(header.machine->cpu), instructions_(header), listener_(listener) {}

  void follow(const Frame& frame, std::size_t index) {
    if (!calls_.empty() && !calls_.back().routine) name_routine(frame.steps[index].pc);
    if (frame.before(index)[cpu_.stack_pointer] != frame.after(index)[cpu_.stack_pointer]) {
      follow_stack_change(frame, index);
    }
  }

  // The outermost first.
  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }

 private:
  void name_routine(Address pc);
  void follow_stack_change(const Frame& frame, std::size_t index);
  void leave_returned(Registers registers, Cycle at, bool by_return);

  CpuLayout cpu_;
  KnownSteps instructions_;
  Listener* listener_;
  std::vector<Call> calls_;
};

// The call stack, from the frames since a keyframe and the stack in that keyframe.
class CallStack {
 public:
  explicit CallStack(const Trace& trace) : trace_(trace), tracker_(trace.header()) {}

  // Consecutive parts, of which the first begins a chunk.
  void follow(const FramePart& part);
  // The innermost first. `place` is where the last part ended.
  [[nodiscard]] std::vector<Call> at(const Place& place) const;

 private:
  struct Stack {
    Address current = 0;
    Address highest = 0;  // above this, it is as it was in the keyframe
  };

  void note_stacks(Registers registers);

  const Trace& trace_;
  CallTracker tracker_;
  std::optional<std::uint64_t> first_frame_;
  Stack user_;  // the 6510's only one
  Stack supervisor_;
};

// The same, decoding those frames.
std::vector<Call> call_stack_at(const Trace& trace, const Place& place);

}  // namespace latchtrace
