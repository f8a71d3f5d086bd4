#include "analysis/call_stack.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "analysis/frame_cache.hpp"
#include "analysis/keyframe_memory.hpp"
#include "isa/traits.hpp"

namespace latchtrace {

namespace {

bool in_supervisor_mode(const CpuLayout& cpu, Registers registers) {
  return (registers[cpu.status] & cpu.supervisor_bit) != 0;
}

Address stack_pointer_of(const CpuLayout& cpu, Registers registers, bool supervisor) {
  const bool active = supervisor == in_supervisor_mode(cpu, registers);
  return registers[active ? cpu.stack_pointer : std::size_t{m68000_register::InactiveSp}];
}

// Finds return addresses in a keyframe: those that follow a call which the run has executed.
class StackScanner {
 public:
  StackScanner(const Trace& trace, std::size_t chunk)
      : trace_(trace), cpu_(trace.machine().cpu), chunk_(chunk), memory_(trace.keyframe(chunk)) {}

  void scan(Address stack_pointer, bool supervisor, std::vector<Call>& calls) const {
    const auto [first, end] = bounds_of(stack_pointer);
    for (Address at = first; at < end; at += cpu_.bus_size) {
      std::optional<Call> call = call_before(return_address(memory_.read(at, 4)));
      if (!call) continue;
      call->supervisor = supervisor;
      calls.push_back(*call);
      at += cpu_.pointer_size - cpu_.bus_size;
    }
  }

 private:
  // Where the first return address may lie, and just past where the last may.
  [[nodiscard]] std::pair<Address, Address> bounds_of(Address stack_pointer) const {
    constexpr Address deepest_68000_stack = 4096;
    switch (cpu_.id) {
      case Cpu::Mos6510:
        return {cpu_.stack_base + stack_pointer + 1, cpu_.stack_base + cpu_.stack_mask};
      case Cpu::M68000:
        return {stack_pointer, stack_pointer + deepest_68000_stack};
    }
    std::abort();
  }

  [[nodiscard]] Address return_address(const Bytes& b) const {
    switch (cpu_.id) {
      case Cpu::Mos6510:
        return (b[0] | b[1] << 8U) + 1;  // JSR pushes the address of its own last byte
      case Cpu::M68000:
        return Address{b[0]} << 24U | b[1] << 16U | b[2] << 8U | b[3];
    }
    std::abort();
  }

  [[nodiscard]] std::optional<Call> call_before(Address return_to) const {
    if (return_to > cpu_.address_mask) return std::nullopt;
    for (const Address length : {2U, 3U, 4U, 6U}) {
      const Address site = return_to - length;
      const isa::Instruction call = isa::decode(cpu_.id, site, memory_.read(site, length));
      if (call.flow != isa::Flow::Call || call.length != length || !was_executed(site)) continue;
      return Call{.site = site, .routine = fixed_target(call)};
    }
    return std::nullopt;
  }

  [[nodiscard]] bool was_executed(Address pc) const {
    const auto first = trace_.chunk_for({Position::Kind::Execute, pc});
    return first && *first < chunk_;
  }

  const Trace& trace_;
  CpuLayout cpu_;
  std::size_t chunk_;
  KeyframeMemory memory_;
};

}  // namespace

void CallTracker::name_routine(Address pc) {
  calls_.back().routine = pc;
  if (listener_ != nullptr) listener_->entered(calls_.back());
}

void CallTracker::follow_stack_change(const Frame& frame, std::size_t index) {
  const Step& step = frame.steps[index];
  const Registers before = frame.before(index);
  const Registers after = frame.after(index);
  if (step.kind != StepKind::Interrupt) {
    if (step.kind != StepKind::Instruction || !has_code_) return;
    const isa::Instruction& instruction = instructions_.of(frame, step);
    const isa::Operand& target = instruction.destination;
    const bool jumps_back = instruction.flow == isa::Flow::Jump &&
                            (target.through_pointer || target.base != isa::Operand::no_register);
    if (jumps_back || instruction.flow == isa::Flow::Return ||
        instruction.flow == isa::Flow::InterruptReturn) {
      const bool is_last = index + 1 == frame.steps.size();
      return leave_returned(
          after, frame.cycle_of(is_last ? frame.end_offset : frame.steps[index + 1].offset));
    }
    address_taken_ = has_left(after);
    if (instruction.flow < isa::Flow::Call) return;
  }
  leave_returned(before, frame.cycle_of(step.offset));
  const bool supervisor = in_supervisor_mode(cpu_, after);
  const Address slot = after[cpu_.stack_pointer];
  constexpr std::size_t deepest = 4096;  // beyond that the program is not nesting, but crashing
  if (slot == stack_pointer_of(cpu_, before, supervisor) || calls_.size() == deepest) return;
  const bool is_interrupt = step.kind == StepKind::Interrupt;
  calls_.push_back({.site = step.pc,
                    .is_interrupt = is_interrupt,
                    .sources = is_interrupt ? step.code >> 16U : 0,
                    .supervisor = supervisor,
                    .slot = slot,
                    .cycle = frame.cycle_of(step.offset)});
}

bool CallTracker::has_left(Registers registers) const {
  return !calls_.empty() &&
         stack_pointer_of(cpu_, registers, calls_.back().supervisor) > calls_.back().slot;
}

void CallTracker::leave_returned(Registers registers, Cycle at) {
  address_taken_ = false;
  for (; has_left(registers); calls_.pop_back()) {
    if (listener_ != nullptr) listener_->left(calls_.back(), at);
  }
}

void CallStack::follow(const Frame& frame, std::size_t end_step) {
  const std::size_t pointer = trace_.machine().cpu.stack_pointer;
  if (!first_frame_) first_frame_ = frame.number;
  if (std::exchange(frame_, frame.number) != frame.number) next_step_ = 0;
  note_stacks(frame.before(next_step_));
  for (; next_step_ < std::min(end_step, frame.steps.size()); ++next_step_) {
    tracker_.follow(frame, next_step_);
    const Registers after = frame.after(next_step_);
    if (frame.before(next_step_)[pointer] != after[pointer]) note_stacks(after);
  }
}

std::vector<Call> CallStack::at(Moment now) const {
  if (first_frame_ == now.frame() &&
      chunk_for_call_stack(trace_, now.frame()) != chunk_with_frame(trace_, now.frame())) {
    return call_stack_at(trace_, now);
  }

  std::vector<Call> calls(tracker_.calls().rbegin(), tracker_.calls().rend());
  std::erase_if(calls, [&](const Call& call) {
    return (call.supervisor ? supervisor_ : user_).current > call.slot;
  });
  if (!calls.empty() && !calls.front().routine) calls.front().routine = now.pc();
  const std::size_t chunk = chunk_with_frame(trace_, first_frame_.value_or(0));
  if (chunk == 0 || !trace_.chunks()[chunk].has_keyframe) return calls;
  const StackScanner scanner(trace_, chunk);
  if (trace_.machine().cpu.supervisor_bit != 0) scanner.scan(supervisor_.highest, true, calls);
  scanner.scan(user_.highest, false, calls);
  return calls;
}

void CallStack::note_stacks(Registers registers) {
  const CpuLayout& cpu = trace_.machine().cpu;
  for (const bool supervisor : {false, cpu.supervisor_bit != 0}) {
    Stack& stack = supervisor ? supervisor_ : user_;
    stack.current = stack_pointer_of(cpu, registers, supervisor);
    stack.highest = std::max(stack.highest, stack.current);
  }
}

// A handler may have been entered in the frame before, and leaves no call on the stack.
std::size_t chunk_for_call_stack(const Trace& trace, std::uint64_t frame) {
  return keyframe_before(trace, frame > 0 ? frame - 1 : 0);
}

std::vector<Call> call_stack_at(const Trace& trace, Moment now) {
  if (trace.chunks().empty()) return {};
  CallStack stack(trace);
  FrameReader reader(trace, chunk_for_call_stack(trace, now.frame()));
  for (Frame frame; reader.next(frame) && frame.number <= now.frame();) {
    stack.follow(frame, frame.number == now.frame() ? now.step() : frame.steps.size());
  }
  return stack.at(now);
}

}  // namespace latchtrace
