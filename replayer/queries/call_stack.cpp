#include "replayer/queries/call_stack.hpp"

#include <algorithm>

#include "replayer/queries/keyframe_memory.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace {

namespace {

bool in_supervisor_mode(const CpuLayout& cpu, Registers registers) {
  constexpr std::uint32_t supervisor_bit = 0x2000;
  return cpu.id == Cpu::M68000 && (registers[cpu.status] & supervisor_bit) != 0;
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
    constexpr Address stack_page = 0x100;
    constexpr Address deepest_68000_stack = 4096;
    const bool is_6510 = cpu_.id == Cpu::Mos6510;
    const Address first = is_6510 ? stack_page + stack_pointer + 1 : stack_pointer;
    const Address end = is_6510 ? 2 * stack_page - 1 : first + deepest_68000_stack;
    for (Address at = first; at < end; at += is_6510 ? 1 : 2) {
      const Bytes b = memory_.read(at, 4);
      // JSR pushes the address of its own last byte.
      const Address return_to = is_6510 ? (b[0] | b[1] << 8U) + 1
                                        : Address{b[0]} << 24U | b[1] << 16U | b[2] << 8U | b[3];
      std::optional<Call> call = call_before(return_to);
      if (!call) continue;
      call->supervisor = supervisor;
      calls.push_back(*call);
      at += is_6510 ? 1 : 2;
    }
  }

 private:
  [[nodiscard]] std::optional<Call> call_before(Address return_to) const {
    if (return_to > cpu_.address_mask) return std::nullopt;
    for (const Address length : {2U, 3U, 4U, 6U}) {
      const Address site = return_to - length;
      const isa::Instruction call = isa::decode(cpu_.id, site, memory_.read(site, length));
      if (call.flow != isa::Flow::Call || call.length != length || !was_executed(site)) continue;
      const bool direct = call.destination.base == isa::Operand::no_register &&
                          call.destination.index == isa::Operand::no_register;
      return Call{.site = site,
                  .routine = direct ? std::optional(call.destination.value) : std::nullopt};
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

void CallTracker::follow_transfer(const Frame& frame, std::size_t index, isa::Flow flow) {
  const Step& step = frame.steps[index];
  const Registers before = frame.before(index);
  const Registers after = frame.after(index);
  leave_returned(before, frame.cycle_of(step.offset), false);
  if (flow == isa::Flow::Return || flow == isa::Flow::InterruptReturn) {
    const bool is_last = index + 1 == frame.steps.size();
    leave_returned(
        after, frame.cycle_of(is_last ? frame.end_offset : frame.steps[index + 1].offset), true);
    return;
  }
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

void CallTracker::leave_returned(Registers registers, Cycle at, bool by_return) {
  while (!calls_.empty()) {
    const Call& call = calls_.back();
    if (stack_pointer_of(cpu_, registers, call.supervisor) <= call.slot) return;
    if (listener_ != nullptr) listener_->left(call, at, !by_return);
    calls_.pop_back();
  }
}

std::vector<Call> call_stack_at(const Trace& trace, const Place& place) {
  const CpuLayout& cpu = trace.machine().cpu;
  if (trace.chunks().empty()) return {};
  // A handler may have been entered in the frame before, and leaves no call on the stack.
  const std::size_t chunk = keyframe_before(trace, place.frame > 0 ? place.frame - 1 : 0);
  const Stretch stretch{Place{.frame = trace.chunks()[chunk].first_frame}, place};

  InstructionCache instructions(trace.header());
  CallTracker tracker(trace.machine());
  Address highest[2] = {};  // by mode: above that, the stack is as it was in the keyframe
  Address current[2] = {};
  const auto note_stacks = [&](Registers registers) {
    for (const bool supervisor : {false, cpu.id == Cpu::M68000}) {
      const std::size_t mode = supervisor ? 1 : 0;
      current[mode] = stack_pointer_of(cpu, registers, supervisor);
      highest[mode] = std::max(highest[mode], current[mode]);
    }
  };
  for_each_part(trace, stretch, {}, [&](const FramePart& part) {
    note_stacks(part.frame.before(0));
    for (std::size_t i = 0; i < part.end_step; ++i) {
      const Step& step = part.frame.steps[i];
      tracker.follow(part.frame, i, instructions.of(part.frame, step).instruction);
      note_stacks(part.frame.after(i));
    }
  });

  std::vector<Call> calls(tracker.calls().rbegin(), tracker.calls().rend());
  std::erase_if(calls,
                [&](const Call& call) { return current[call.supervisor ? 1 : 0] > call.slot; });
  if (!calls.empty() && !calls.front().routine) calls.front().routine = place.pc;
  if (chunk == 0 || !trace.chunks()[chunk].has_keyframe) return calls;
  const StackScanner scanner(trace, chunk);
  if (cpu.id == Cpu::M68000) scanner.scan(highest[1], true, calls);
  scanner.scan(highest[0], false, calls);
  return calls;
}

}  // namespace latchtrace
