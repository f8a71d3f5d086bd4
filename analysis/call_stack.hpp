#pragma once

#include <optional>
#include <vector>

#include "analysis/decode_cache.hpp"
#include "analysis/moment.hpp"
#include "schemas/trace.hpp"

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
    // A routine that has taken its return address off the stack lasts until its next call, return
    // or indirect jump.
    virtual void left(const Call& call, Cycle at) = 0;
  };

  explicit CallTracker(const Header& header, Listener* listener = nullptr)
      : cpu_(header.machine->cpu),
        instructions_(cpu_.id),
        has_code_(header.coverage.code),
        listener_(listener) {}

  void follow(const Frame& frame, std::size_t index) {
    if (!calls_.empty() && !calls_.back().routine) name_routine(frame.steps[index].pc);
    if (address_taken_ ||
        frame.before(index)[cpu_.stack_pointer] != frame.after(index)[cpu_.stack_pointer]) {
      follow_stack_change(frame, index);
    }
  }

  // The outermost first.
  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }

 private:
  void name_routine(Address pc);
  void follow_stack_change(const Frame& frame, std::size_t index);
  void leave_returned(Registers registers, Cycle at);
  [[nodiscard]] bool has_left(Registers registers) const;

  CpuLayout cpu_;
  DecodedInstructions instructions_;
  bool has_code_;
  Listener* listener_;
  std::vector<Call> calls_;
  bool address_taken_ = false;  // by the innermost routine, off the stack
};

// The call stack, from the frames since a keyframe and the stack in that keyframe.
class CallStack {
 public:
  explicit CallStack(const Trace& trace) : trace_(trace), tracker_(trace.header()) {}

  // Consecutive frames, of which the first begins a chunk, each up to just before `end_step`. The
  // same frame may come again, to be followed further.
  void follow(const Frame& frame, std::size_t end_step);
  // The innermost first. `now` is the step that would be followed next, with its address.
  [[nodiscard]] std::vector<Call> at(Moment now) const;

 private:
  struct Stack {
    Address current = 0;
    Address highest = 0;  // above this, it is as it was in the keyframe
  };

  void note_stacks(Registers registers);

  const Trace& trace_;
  CallTracker tracker_;
  std::optional<std::uint64_t> first_frame_;
  std::uint64_t frame_ = 0;
  std::size_t next_step_ = 0;
  Stack user_;  // the 6510's only one
  Stack supervisor_;
};

// The same, decoding those frames.
std::vector<Call> call_stack_at(const Trace& trace, Moment now);

// The chunk from which a CallStack must follow to know the calls during `frame`.
std::size_t chunk_for_call_stack(const Trace& trace, std::uint64_t frame);

}  // namespace latchtrace
