#include "importer/steps/bus_plan.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "isa/mos6510_opcodes.hpp"
#include "isa/traits.hpp"

namespace latchtrace::logs {

namespace {

using mos6510::Mode;
using mos6510::Operation;

BusPlan operand_cycles(Operation operation) {
  using enum Operation;
  using enum BusRole;
  constexpr Operation stores[] = {Sta, Stx, Sty, Sax, Sha, Shx, Shy, Tas};
  if (isa::modifies(operation)) return {Load, WriteBack, Store};
  if (std::ranges::count(stores, operation) != 0) return {Store};
  if (operation == Jmp) return {};
  return {operation == Nop ? IdleLoad : Load};
}

BusPlan plan_for(mos6510::Opcode opcode) {
  using enum BusRole;
  // clang-format off
  switch (opcode.operation) {
    case Operation::Brk: return {Opcode, IdleAtNext, Push, Push, Push, Vector, Vector};
    case Operation::Jsr: return {Opcode, OperandLow, IdleAtStack, Push, Push, OperandHigh};
    case Operation::Rti: return {Opcode, IdleAtNext, IdleAtStack, Pull, Pull, Pull};
    case Operation::Rts: return {Opcode, IdleAtNext, IdleAtStack, Pull, Pull, IdleAtReturn};
    case Operation::Pha: case Operation::Php: return {Opcode, IdleAtNext, Push};
    case Operation::Pla: case Operation::Plp: return {Opcode, IdleAtNext, IdleAtStack, Pull};
    default: break;
  }
  const BusPlan operand = operand_cycles(opcode.operation);
  const BusRole fixup = std::ranges::count(operand, Store) != 0 ? Fixup : FixupIfCrossed;
  const auto then_operand = [&](BusPlan plan) {
    plan.insert(plan.end(), operand.begin(), operand.end());
    return plan;
  };
  switch (opcode.mode) {
    case Mode::Imp: case Mode::Acc: return {Opcode, IdleAtNext};
    case Mode::Imm: return {Opcode, OperandLow};
    case Mode::Rel: return {Opcode, OperandLow, IdleIfTaken, FixupIfCrossed};
    case Mode::Zpg: return then_operand({Opcode, OperandLow});
    case Mode::Zpx: case Mode::Zpy: return then_operand({Opcode, OperandLow, IdleAtBase});
    case Mode::Izx: return then_operand({Opcode, OperandLow, IdleAtBase, Pointer, Pointer});
    case Mode::Izy: return then_operand({Opcode, OperandLow, Pointer, Pointer, fixup});
    case Mode::Abs: return then_operand({Opcode, OperandLow, OperandHigh});
    case Mode::Abx: case Mode::Aby: return then_operand({Opcode, OperandLow, OperandHigh, fixup});
    case Mode::Ind: return {Opcode, OperandLow, OperandHigh, Pointer, Pointer};
  }
  // clang-format on
  std::abort();
}

constexpr Address page_of(Address address) { return address >> 8U; }

bool may_be_operand(mos6510::Opcode opcode, Address base, Address address) {
  using enum Operation;
  const Operation operation = opcode.operation;
  // On a page crossing, these put their value in the address's upper byte.
  if (operation == Sha || operation == Shx || operation == Shy || operation == Tas) return true;
  if (opcode.mode == Mode::Zpg || opcode.mode == Mode::Abs) return address == base;
  if (opcode.mode == Mode::Zpx || opcode.mode == Mode::Zpy) return page_of(address) == 0;
  if (opcode.mode == Mode::Abx || opcode.mode == Mode::Aby) {
    return page_of((address - base) & 0xffffU) == 0;
  }
  return true;
}

}  // namespace

const BusPlan& bus_plan(std::uint8_t opcode) {
  static const auto plans = [] {
    std::array<BusPlan, mos6510::opcodes.size()> all;
    std::ranges::transform(mos6510::opcodes, all.begin(), plan_for);
    return all;
  }();
  return plans[opcode];
}

const BusPlan& interrupt_bus_plan() {
  using enum BusRole;
  static const BusPlan plan{IdleAtPc, IdleAtPc, Push, Push, Push, Vector, Vector};
  return plan;
}

AccessKind kind_of(BusRole role) {
  using enum BusRole;
  // clang-format off
  switch (role) {
    case Opcode: case OperandLow: case OperandHigh: return AccessKind::Fetch;
    case Pointer: case Vector: case Pull: case Load: return AccessKind::Read;
    case Push: case Store: return AccessKind::Write;
    case WriteBack: return AccessKind::DummyWrite;
    default: return AccessKind::DummyRead;
  }
  // clang-format on
}

bool may_address(BusRole role, Address pc, const Code& code, Address address) {
  using enum BusRole;
  constexpr Address first_vector = 0xfffa;
  const mos6510::Opcode opcode = mos6510::opcodes[code.bytes[0]];
  const unsigned length = length_of(opcode.mode);
  const Address base = code.bytes[1] | (length > 2 ? code.bytes[2] << 8U : 0U);
  const Address past_pc = (address - pc) & 0xffffU;
  // clang-format off
  switch (role) {
    case Opcode: case IdleAtPc: return past_pc == 0;
    case OperandLow: return past_pc == 1;
    case OperandHigh: return past_pc == 2;
    case IdleAtNext: case IdleIfTaken: return past_pc == length;
    case IdleAtStack: case Push: case Pull: return page_of(address) == 1;
    case IdleAtBase: return address == base;
    case IdleAtReturn: return true;
    case Vector: return address >= first_vector;
    case Load: case IdleLoad: case WriteBack: case Store:
      return may_be_operand(opcode, base, address);
    case Pointer:
      return page_of(address) == page_of(base) &&
             (opcode.mode == Mode::Izx || ((address - base) & 0xffU) <= 1);
    case Fixup: case FixupIfCrossed: break;
  }
  // clang-format on
  if (opcode.mode == Mode::Rel) {
    const Address next = (pc + length) & 0xffffU;
    const Address target = (next + static_cast<std::int8_t>(base)) & 0xffffU;
    return page_of(target) != page_of(next) && address == ((next & 0xff00U) | (target & 0xffU));
  }
  if (opcode.mode == Mode::Izy) return true;
  return page_of(address) == page_of(base) && (role == Fixup || address < base);
}

}  // namespace latchtrace::logs
