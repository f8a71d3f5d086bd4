#pragma once

// Instructions that steer the flow, raise exceptions or change the status register.

#include "models/m68000/addressing.hpp"

namespace latchtrace::m68000 {

inline bool condition_holds(const State& cpu, const Opcode& opcode) {
  return ((opcode.condition >> (cpu.status() & nzvc)) & 1U) != 0;
}

inline std::uint32_t branch_target(const State& cpu, Field field) {
  return cpu.pc + 2 +
         (field.mode == Mode::ShortBranch ? field.number() : sign_extended(cpu.prefetched));
}

template <class Cpu>
void branch(Cpu& cpu, const Opcode& opcode) {
  cpu.idle(2);
  cpu.jump(branch_target(cpu, opcode.destination), cpu.prefetch_address());
}

template <class Cpu>
[[gnu::flatten]] void branch_if(Cpu& cpu, const Opcode& opcode) {
  if (condition_holds(cpu, opcode)) return branch(cpu, opcode);
  cpu.idle(4);
  if (opcode.destination.mode == Mode::LongBranch) cpu.next_word();
  cpu.prefetch();
}

template <class Cpu>
void branch_to_subroutine(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t target = branch_target(cpu, opcode.destination);
  cpu.idle(2);
  cpu.push(cpu.prefetch_address() + (opcode.destination.mode == Mode::LongBranch ? 2 : 0));
  cpu.jump(target, target);
}

// The CPU has fetched from the target before it knows that the count has run out.
template <class Cpu>
[[gnu::flatten]] void decrement_and_branch(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t next = cpu.prefetch_address() + 2;
  if (condition_holds(cpu, opcode)) {
    cpu.idle(2);
    const std::uint32_t target = branch_target(cpu, opcode.destination);
    const std::uint32_t count = cpu[opcode.source] & size_mask<2>;
    if (target % 2 == 0) store<2>(cpu[opcode.source], (count - 1) & size_mask<2>);
    if (count != 0) return cpu.jump(target, next);
    cpu.begin_jump(target, next);
  } else {
    cpu.idle(4);
  }
  cpu.jump(next, next);
}

template <class Cpu>
void set_if(Cpu& cpu, const Opcode& opcode) {
  const bool holds = condition_holds(cpu, opcode);
  modify<1>(
      cpu, opcode.destination, holds ? 2 : 0,
      [holds](std::uint32_t) { return holds ? size_mask<1> : 0; }, AccessKind::DummyRead);
}

template <class Cpu>
Address jump_target(Cpu& cpu, Field field) {
  if (field.mode == Mode::Indirect) return cpu[field];
  if (field.mode != Mode::AbsoluteLong) cpu.idle(is_indexed(field) ? 6 : 2);
  return extended_address(cpu, field);
}

template <class Cpu>
void jump(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t pc_if_odd = cpu.prefetch_address();
  cpu.jump(jump_target(cpu, opcode.destination), pc_if_odd);
}

template <class Cpu>
void jump_to_subroutine(Cpu& cpu, const Opcode& opcode) {
  const Address target = jump_target(cpu, opcode.destination);
  const std::uint32_t next =
      cpu.prefetch_address() + (opcode.destination.mode == Mode::Indirect ? 0 : 2);
  cpu.begin_jump(target, next);
  cpu.push(next);
  cpu.prefetch();
}

template <class Cpu>
void return_from_subroutine(Cpu& cpu, const Opcode& /*opcode*/) {
  cpu.jump(cpu.template pop<4>(), cpu.prefetch_address());
}

inline void write_status(State& cpu, Mode part, std::uint32_t value) {
  cpu.set_status(part == Mode::Sr ? value
                                  : (cpu.status() & ~ConditionCodes) | (value & ConditionCodes));
}

// RTE restores Mode::Sr, and RTR Mode::Ccr.
template <Mode Part, class Cpu>
void return_with_status(Cpu& cpu, const Opcode& /*opcode*/) {
  const std::uint32_t status = cpu.template pop<2>();
  const std::uint32_t target = cpu.template pop<4>();
  write_status(cpu, Part, status);
  cpu.jump(target, cpu.prefetch_address());
}

// The queue is filled anew, as the mode may have changed.
template <Operation Op, class Cpu>
void change_status(Cpu& cpu, const Opcode& opcode) {
  std::uint32_t value = read_operand<2>(cpu, opcode.source);
  if (Op == Operation::AndStatus) value &= cpu.status();
  if (Op == Operation::OrStatus) value |= cpu.status();
  if (Op == Operation::EorStatus) value ^= cpu.status();
  cpu.idle(Op == Operation::MoveToStatus ? 4 : 8);
  write_status(cpu, opcode.destination.mode, value);
  cpu.jump(cpu.prefetch_address(), cpu.prefetch_address());
}

template <class Cpu>
void move_from_status(Cpu& cpu, const Opcode& opcode) {
  modify<2>(
      cpu, opcode.destination, 2, [&](std::uint32_t) { return cpu.status(); },
      AccessKind::DummyRead);
}

template <class Cpu>
void move_user_stack_pointer(Cpu& cpu, const Opcode& opcode) {
  std::uint32_t& usp = cpu.registers[m68000_register::InactiveSp];
  if (opcode.source.is_register()) {
    usp = cpu[opcode.source];
  } else {
    cpu[opcode.destination] = usp;
  }
  cpu.prefetch();
}

template <class Cpu>
void no_operation(Cpu& cpu, const Opcode& /*opcode*/) {
  cpu.prefetch();
}

template <class Cpu>
void reset_devices(Cpu& cpu, const Opcode& /*opcode*/) {
  cpu.bus().reset_devices();
  cpu.idle(128);
  cpu.prefetch();
}

// The queue is left stale, since only an exception can follow.
template <class Cpu>
void stop(Cpu& cpu, const Opcode& /*opcode*/) {
  cpu.set_status(cpu.prefetched);
  cpu.pc += 4;
  cpu.activity = Activity::Stopped;
  cpu.sample_interrupts();
  cpu.idle(4);
}

template <class Cpu>
void trap(Cpu& cpu, const Opcode& opcode) {
  cpu.idle(4);
  cpu.take_exception(vectors::Trap + opcode.source.value, cpu.prefetch_address());
}

template <class Cpu>
void trap_on_overflow(Cpu& cpu, const Opcode& /*opcode*/) {
  cpu.prefetch();
  if ((cpu.status() & isa::Overflow) != 0) cpu.take_exception(vectors::Trapv, cpu.pc);
}

template <class Cpu>
void check_bounds(Cpu& cpu, const Opcode& opcode) {
  const std::uint32_t bound = read_operand<2>(cpu, opcode.source);
  const std::uint32_t value = tested<2>(cpu.flags(), cpu[opcode.destination] & size_mask<2>);
  if (as_signed<2>(value) >= 0 && as_signed<2>(value) <= as_signed<2>(bound)) {
    cpu.idle(6);
    return cpu.prefetch();
  }
  // The first test is of bound - value, and any sign or overflow there is enough to trap.
  const bool fails_first = (subtract<2>(bound, value).flags & (isa::Negative | isa::Overflow)) != 0;
  cpu.idle(fails_first ? 8 : 10);
  cpu.take_exception(vectors::Chk, cpu.prefetch_address());
}

template <unsigned Vector, class Cpu>
void refuse(Cpu& cpu, const Opcode& /*opcode*/) {
  cpu.refuse(Vector);
}

template <auto Instruction, class Cpu>
void privileged(Cpu& cpu, const Opcode& opcode) {
  if ((cpu.status() & Supervisor) == 0) return cpu.refuse(vectors::PrivilegeViolation);
  Instruction(cpu, opcode);
}

}  // namespace latchtrace::m68000
