#pragma once

// Which function executes an opcode.

#include "models/m68000/arithmetic.hpp"
#include "models/m68000/control.hpp"
#include "models/m68000/moves.hpp"

namespace latchtrace::m68000 {

template <class Cpu>
using Handler = void (*)(Cpu&, const Opcode&);

// Of the operations that come as words and longwords only.
template <unsigned Size, class Cpu>
Handler<Cpu> wide_handler_for(const Opcode& opcode) {
  using enum Operation;
  switch (opcode.operation) {
    case MoveAddress:
      return move_address<Size>;
    case MovePeripheral:
      return move_peripheral<Size>;
    case Ext:
      return extend_sign<Size>;
    case AddAddress:
      return address_arithmetic<AddAddress, Size>;
    case SubAddress:
      return address_arithmetic<SubAddress, Size>;
    case CmpAddress:
      return address_arithmetic<CmpAddress, Size>;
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
      return move<Size>;
    case Add:
      return binary<Add, Size>;
    case Sub:
      return binary<Sub, Size>;
    case And:
      return binary<And, Size>;
    case Or:
      return binary<Or, Size>;
    case Eor:
      return binary<Eor, Size>;
    case Cmp:
      return compare_operands<Size>;
    case CmpMemory:
      return compare_memory<Size>;
    case Tst:
      return test<Size>;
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
      return shift_operand<Asl, Size>;
    case Asr:
      return shift_operand<Asr, Size>;
    case Lsl:
      return shift_operand<Lsl, Size>;
    case Lsr:
      return shift_operand<Lsr, Size>;
    case Rol:
      return shift_operand<Rol, Size>;
    case Ror:
      return shift_operand<Ror, Size>;
    case Roxl:
      return shift_operand<Roxl, Size>;
    case Roxr:
      return shift_operand<Roxr, Size>;
    case Btst:
      return bit_operation<Btst, bit_size>;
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
