#include "isa/instruction_sets.hpp"
#include "isa/m68000_operands.hpp"

namespace latchtrace::isa {
namespace {

using m68000::Mode;
using m68000::Operation;

constexpr std::uint8_t flags_nzvc = Negative | Zero | Overflow | Carry;
constexpr std::uint8_t flags_xnzvc = Extend | flags_nzvc;

// What an operation does with a register that is its destination.
enum Use : std::uint8_t { Reads = 1, Writes = 2, Updates = Reads | Writes };

struct Effect {
  Action action = Action::None;
  Use use = Reads;
  std::uint8_t flags_written = 0;
  std::uint8_t flags_read = 0;
};

Effect effect_of(Operation operation) {
  using enum Operation;
  switch (operation) {
    case Move:
    case Clr:
      return {Action::Move, Writes, flags_nzvc};
    case MoveAddress:
    case MoveMultiple:
    case MovePeripheral:
    case MoveUsp:
      return {Action::Move, Writes};
    case MoveFromStatus:
      return {Action::Move, Writes, 0, flags_xnzvc};
    case MoveToStatus:
      return {Action::Move, Writes, flags_xnzvc};
    case Lea:
    case Pea:
      return {Action::LoadAddress, Writes};
    case Add:
      return {Action::Add, Updates, flags_xnzvc};
    case Sub:
      return {Action::Subtract, Updates, flags_xnzvc};
    case AddAddress:
      return {Action::Add, Updates};
    case SubAddress:
      return {Action::Subtract, Updates};
    case Addx:
    case Abcd:
      return {Action::Add, Updates, flags_xnzvc, Extend | Zero};
    case Subx:
    case Sbcd:
      return {Action::Subtract, Updates, flags_xnzvc, Extend | Zero};
    case Cmp:
    case CmpAddress:
    case CmpMemory:
      return {Action::Compare, Reads, flags_nzvc};
    case Chk:
      return {Action::Other, Reads, flags_nzvc};
    case And:
      return {Action::And, Updates, flags_nzvc};
    case Or:
      return {Action::Or, Updates, flags_nzvc};
    case Eor:
    case Not:
      return {Action::Xor, Updates, flags_nzvc};
    case Neg:
      return {Action::Other, Updates, flags_xnzvc};
    case Negx:
    case Nbcd:
      return {Action::Other, Updates, flags_xnzvc, Extend | Zero};
    case Tst:
      return {Action::Test, Reads, flags_nzvc};
    case Scc:
      return {Action::Other, Writes};
    case Swap:
    case Ext:
    case Tas:
    case Mulu:
    case Muls:
    case Divu:
    case Divs:
      return {Action::Other, Updates, flags_nzvc};
    case Exg:
    case Link:
    case Unlk:
      return {Action::Other, Updates};
    case Asl:
    case Lsl:
      return {Action::ShiftLeft, Updates, flags_xnzvc};
    case Asr:
    case Lsr:
      return {Action::ShiftRight, Updates, flags_xnzvc};
    case Rol:
      return {Action::RotateLeft, Updates, flags_nzvc};
    case Ror:
      return {Action::RotateRight, Updates, flags_nzvc};
    case Roxl:
      return {Action::RotateLeft, Updates, flags_xnzvc, Extend};
    case Roxr:
      return {Action::RotateRight, Updates, flags_xnzvc, Extend};
    case Btst:
      return {Action::TestBit, Reads, Zero};
    case Bchg:
    case Bclr:
    case Bset:
      return {Action::ChangeBit, Updates, Zero};
    case AndStatus:
    case OrStatus:
    case EorStatus:
      return {Action::SetFlags, Updates};
    case Rtr:
    case Rte:
    case Stop:
      return {Action::None, Reads, flags_xnzvc};
    case Trapv:
      return {Action::None, Reads, 0, Overflow};
    case Reset:
      return {Action::Other};
    default:
      return {};
  }
}

Flow flow_of(Operation operation) {
  using enum Operation;
  switch (operation) {
    case Bcc:
    case Dbcc:
      return Flow::Branch;
    case Bra:
    case Jmp:
      return Flow::Jump;
    case Bsr:
    case Jsr:
      return Flow::Call;
    case Rts:
    case Rtr:
      return Flow::Return;
    case Rte:
      return Flow::InterruptReturn;
    case Stop:
      return Flow::Stop;
    case Trap:
    case Illegal:
    case LineA:
    case LineF:
      return Flow::Trap;
    default:
      return Flow::Next;
  }
}

Operand operand_of(const m68000::WholeOperand& whole) {
  using enum Operand::Kind;
  const std::uint8_t own = whole.field.value;
  const std::uint8_t index = whole.index.index_register();
  switch (whole.field.mode) {
    case Mode::DataRegister:
    case Mode::AddressRegister:
      return {.kind = Register, .base = own};
    case Mode::Ccr:
    case Mode::Sr:
      return {.kind = Register, .base = m68000_register::Status};
    case Mode::Usp:
      return {.kind = Register, .base = m68000_register::InactiveSp};
    case Mode::Indirect:
    case Mode::Displacement:
      return {.kind = Memory, .base = own, .value = whole.value};
    case Mode::PostIncrement:
      return {.kind = Memory, .base = own, .base_step = 1};
    case Mode::PreDecrement:
      return {.kind = Memory, .base = own, .base_step = -1};
    case Mode::Indexed:
      return {.kind = Memory, .base = own, .index = index, .value = whole.value};
    case Mode::PcIndexed:
      return {.kind = Memory, .index = index, .value = whole.value};
    case Mode::Immediate:
    case Mode::Quick:
      return {.kind = Immediate, .value = whole.value};
    case Mode::RegisterList:
      return {.kind = RegisterList, .value = whole.value};
    case Mode::None:
      return {};
    default:
      return {.kind = Memory, .value = whole.value};
  }
}

void spell_out_implied_operands(Instruction& instruction, Operation operation) {
  const auto number = [](std::uint32_t value) {
    return Operand{.kind = Operand::Kind::Immediate, .value = value};
  };
  if (operation == Operation::Clr) instruction.source = number(0);
  if (operation == Operation::Not) instruction.source = number(~0U >> (32 - 8 * instruction.size));
  if (operation >= Operation::Asl && operation <= Operation::Roxr &&
      instruction.source.kind == Operand::Kind::None) {
    instruction.source = number(1);
  }
  if (operation == Operation::Pea) {
    instruction.destination = operand_of({{Mode::PreDecrement, m68000_register::Sp}});
  }
}

constexpr std::uint32_t register_bit(std::uint8_t index) {
  return index == Operand::no_register || index == m68000_register::Status ? 0 : 1U << index;
}

void note_registers(Instruction& instruction, const Operand& operand, Use use) {
  if (operand.kind == Operand::Kind::Memory) {
    instruction.registers_read |= register_bit(operand.base) | register_bit(operand.index);
    if (operand.base_step != 0) instruction.registers_written |= register_bit(operand.base);
    return;
  }
  const std::uint32_t registers =
      operand.kind == Operand::Kind::RegisterList ? operand.value : register_bit(operand.base);
  if ((use & Reads) != 0) instruction.registers_read |= registers;
  if ((use & Writes) != 0) instruction.registers_written |= registers;
}

bool uses_stack(const Instruction& instruction, Operation operation) {
  return operation == Operation::Link || operation == Operation::Unlk ||
         (instruction.flow >= Flow::Call && instruction.flow <= Flow::Trap);
}

// The flags on which the truth of a condition depends.
std::uint8_t flags_deciding(std::uint16_t condition) {
  std::uint8_t deciding = 0;
  for (unsigned flags = 0; flags <= flags_nzvc; ++flags) {
    for (const Flag flag : {Carry, Overflow, Zero, Negative}) {
      if ((((condition >> flags) ^ (condition >> (flags ^ flag))) & 1U) != 0) deciding |= flag;
    }
  }
  return deciding;
}

void note_changed_flags(Instruction& instruction, Operation operation) {
  const std::uint32_t bits = instruction.source.value;
  instruction.flags_written = (operation == Operation::AndStatus ? ~bits : bits) & flags_xnzvc;
  if (operation == Operation::EorStatus) instruction.flags_read = instruction.flags_written;
}

}  // namespace

Instruction decode_m68000(Address pc, ByteView bytes) {
  const m68000::WholeInstruction whole = m68000::read_instruction(pc, bytes);
  const Operation operation = whole.opcode.operation;
  const Effect effect = effect_of(operation);
  Instruction instruction{
      .mnemonic = whole.opcode.mnemonic,
      .length = whole.length,
      .size = whole.opcode.size,
      .action = effect.action,
      .flow = flow_of(operation),
      .source = operand_of(whole.source),
      .destination = operand_of(whole.destination),
      .condition = whole.opcode.condition,
      .flags_read = effect.flags_read,
      .flags_written = effect.flags_written,
  };
  if (instruction.condition != 0) instruction.flags_read = flags_deciding(instruction.condition);
  if (effect.action == Action::SetFlags) note_changed_flags(instruction, operation);
  spell_out_implied_operands(instruction, operation);

  const bool changes_source =
      operation == Operation::Exg || operation == Operation::Link || operation == Operation::Dbcc;
  note_registers(instruction, instruction.source, changes_source ? Updates : Reads);
  note_registers(instruction, instruction.destination, effect.use);
  if (uses_stack(instruction, operation)) {
    note_registers(instruction, {.base = m68000_register::Sp}, Updates);
  }
  return instruction;
}

}  // namespace latchtrace::isa
