#pragma once

#include <optional>
#include <vector>

#include "replayer/instruction_cache.hpp"
#include "replayer/place.hpp"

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

  explicit CallTracker(const Machine& machine, Listener* listener = nullptr)
      : cpu_(machine.cpu), listener_(listener) {}

  // `instruction` is that of the step, and blank for an interrupt.
  void follow(const Frame& frame, std::size_t index, const isa::Instruction& instruction) {
    if (!calls_.empty() && !calls_.back().routine) name_routine(frame.steps[index].pc);
    if (instruction.flow >= isa::Flow::Call || frame.steps[index].kind == StepKind::Interrupt) {
      follow_transfer(frame, index, instruction.flow);
    }
  }

  // The outermost first.
  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }

 private:
  void name_routine(Address pc);
  void follow_transfer(const Frame& frame, std::size_t index, isa::Flow flow);
  void leave_returned(Registers registers, Cycle at, bool by_return);

  CpuLayout cpu_;
  Listener* listener_;
  std::vector<Call> calls_;
};

// The innermost first. Calls since the keyframe before `place` are followed; older ones are read
// from the stack in that keyframe.
std::vector<Call> call_stack_at(const Trace& trace, const Place& place);

}  // namespace latchtrace
