#pragma once

// Which function executes an opcode.

#include "models/m68000/arithmetic.hpp"
#include "models/m68000/control.hpp"
#include "models/m68000/moves.hpp"

namespace latchtrace::m68000 {

template <class Cpu>
using Handler = void (*)(Cpu&, const Opcode&);

// The instruction compiled for operands of these modes, which spares it from asking. Mode::None
// stands for any, and DataRegister for an address register too.
template <auto Instruction, Mode Source, Mode Destination, class Cpu>
[[gnu::flatten]] void with_modes(Cpu& cpu, const Opcode& opcode) {
  Opcode known = opcode;
  if (Source != Mode::None) known.source.mode = Source;
  if (Destination != Mode::None) known.destination.mode = Destination;
  Instruction(cpu, known);
}

// For the instructions that programs use most.
template <auto Instruction, class Cpu>
Handler<Cpu> specialised(const Opcode& opcode) {
  using enum Mode;
  if (!opcode.destination.is_register()) {
    if (opcode.source.is_register()) return with_modes<Instruction, DataRegister, None>;
    if (opcode.source.mode == Immediate) return with_modes<Instruction, Immediate, None>;
    return with_modes<Instruction, None, None>;
  }
  if (opcode.source.is_register()) return with_modes<Instruction, DataRegister, DataRegister>;
  if (opcode.source.mode == Quick) return with_modes<Instruction, Quick, DataRegister>;
  if (opcode.source.mode == Immediate) return with_modes<Instruction, Immediate, DataRegister>;
  return with_modes<Instruction, None, DataRegister>;
}

// Of the operations that come as words and longwords only.
template <unsigned Size, class Cpu>
Handler<Cpu> wide_handler_for(const Opcode& opcode) {
  using enum Operation;
  switch (opcode.operation) {
    case MoveAddress:
      return specialised<move_address<Size, Cpu>, Cpu>(opcode);
    case MovePeripheral:
      return move_peripheral<Size>;
    case Ext:
      return extend_sign<Size>;
    case AddAddress:
      return specialised<address_arithmetic<AddAddress, Size, Cpu>, Cpu>(opcode);
    case SubAddress:
      return specialised<address_arithmetic<SubAddress, Size, Cpu>, Cpu>(opcode);
    case CmpAddress:
      return specialised<address_arithmetic<CmpAddress, Size, Cpu>, Cpu>(opcode);
    default:
      return opcode.source.is_memory() ? load_multiple<Size, Cpu> : store_multiple<Size, Cpu>;
  }
}

template <unsigned Size, class Cpu>
Handler<Cpu> sized_handler_for(const Opcode& opcode) {
  using enum Operation;
  constexpr unsigned bit_size = Size == 1 ? 1 : 4;
  switch (opcode.operation) {
    case Move:
      return specialised<move<Size, Cpu>, Cpu>(opcode);
    case Add:
      return specialised<binary<Add, Size, Cpu>, Cpu>(opcode);
    case Sub:
      return specialised<binary<Sub, Size, Cpu>, Cpu>(opcode);
    case And:
      return specialised<binary<And, Size, Cpu>, Cpu>(opcode);
    case Or:
      return specialised<binary<Or, Size, Cpu>, Cpu>(opcode);
    case Eor:
      return specialised<binary<Eor, Size, Cpu>, Cpu>(opcode);
    case Cmp:
      return specialised<compare_operands<Size, Cpu>, Cpu>(opcode);
    case CmpMemory:
      return compare_memory<Size>;
    case Tst:
      return with_modes<test<Size, Cpu>, Mode::None, Mode::None>;
    case Addx:
      return with_extend<Addx, Size>;
    case Subx:
      return with_extend<Subx, Size>;
    case Clr:
      return unary<Clr, Size>;
    case Neg:
      return unary<Neg, Size>;
    case Negx:
      return unary<Negx, Size>;
    case Not:
      return unary<Not, Size>;
    case Asl:
      return specialised<shift_operand<Asl, Size, Cpu>, Cpu>(opcode);
    case Asr:
      return specialised<shift_operand<Asr, Size, Cpu>, Cpu>(opcode);
    case Lsl:
      return specialised<shift_operand<Lsl, Size, Cpu>, Cpu>(opcode);
    case Lsr:
      return specialised<shift_operand<Lsr, Size, Cpu>, Cpu>(opcode);
    case Rol:
      return specialised<shift_operand<Rol, Size, Cpu>, Cpu>(opcode);
    case Ror:
      return specialised<shift_operand<Ror, Size, Cpu>, Cpu>(opcode);
    case Roxl:
      return specialised<shift_operand<Roxl, Size, Cpu>, Cpu>(opcode);
    case Roxr:
      return specialised<shift_operand<Roxr, Size, Cpu>, Cpu>(opcode);
    case Btst:
      return specialised<bit_operation<Btst, bit_size, Cpu>, Cpu>(opcode);
    case Bchg:
      return bit_operation<Bchg, bit_size>;
    case Bclr:
      return bit_operation<Bclr, bit_size>;
    case Bset:
      return bit_operation<Bset, bit_size>;
    default:
      return wide_handler_for<std::max(Size, 2U), Cpu>(opcode);
  }
}

template <Operation Op, class Cpu>
Handler<Cpu> status_handler_for(const Opcode& opcode) {
  if (opcode.destination.mode == Mode::Ccr) return change_status<Op>;
  return privileged<change_status<Op, Cpu>>;
}

template <class Cpu>
Handler<Cpu> handler_for(const Opcode& opcode) {
  using enum Operation;
  switch (opcode.operation) {
    case Lea:
      return load_address;
    case Pea:
      return push_address;
    case Exg:
      return exchange;
    case Swap:
      return swap_halves;
    case Link:
      return link;
    case Unlk:
      return unlink;
    case Abcd:
      return with_extend<Abcd, 1>;
    case Sbcd:
      return with_extend<Sbcd, 1>;
    case Nbcd:
      return unary<Nbcd, 1>;
    case Tas:
      return test_and_set;
    case Scc:
      return set_if;
    case Mulu:
      return multiply<Mulu>;
    case Muls:
      return multiply<Muls>;
    case Divu:
      return divide<Divu>;
    case Divs:
      return divide<Divs>;
    case Chk:
      return check_bounds;
    case AndStatus:
      return status_handler_for<AndStatus, Cpu>(opcode);
    case OrStatus:
      return status_handler_for<OrStatus, Cpu>(opcode);
    case EorStatus:
      return status_handler_for<EorStatus, Cpu>(opcode);
    case MoveToStatus:
      return status_handler_for<MoveToStatus, Cpu>(opcode);
    case MoveFromStatus:
      return move_from_status;
    case MoveUsp:
      return privileged<move_user_stack_pointer<Cpu>>;
    case Bra:
      return branch;
    case Bcc:
      return branch_if;
    case Bsr:
      return branch_to_subroutine;
    case Dbcc:
      return decrement_and_branch;
    case Jmp:
      return jump;
    case Jsr:
      return jump_to_subroutine;
    case Rts:
      return return_from_subroutine;
    case Rtr:
      return return_with_status<Mode::Ccr>;
    case Rte:
      return privileged<return_with_status<Mode::Sr, Cpu>>;
    case Nop:
      return no_operation;
    case Reset:
      return privileged<reset_devices<Cpu>>;
    case Stop:
      return privileged<stop<Cpu>>;
    case Trap:
      return trap;
    case Trapv:
      return trap_on_overflow;
    case Illegal:
      return refuse<vectors::IllegalInstruction>;
    case LineA:
      return refuse<vectors::LineA>;
    case LineF:
      return refuse<vectors::LineF>;
    default:
      break;
  }
  if (opcode.size == 1) return sized_handler_for<1, Cpu>(opcode);
  return opcode.size == 2 ? sized_handler_for<2, Cpu>(opcode) : sized_handler_for<4, Cpu>(opcode);
}

}  // namespace latchtrace::m68000
