#include <fmt/core.h>

#include "isa/instruction_sets.hpp"
#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::isa {
namespace {

using mos6510::Mode;
using mos6510::Operation;

// Where a 6510 operation finds an operand.
enum class Slot : std::uint8_t { None, A, X, Y, Sp, Status, Addressed, One, Push, Pull };

struct Mos6510Meaning {
  std::string_view mnemonic;
  Action action = Action::None;
  Slot source = Slot::None;
  Slot destination = Slot::None;
  std::uint8_t flags_written = 0;
  std::uint8_t flags_read = 0;
  std::uint8_t also_reads = 0;  // registers
  std::uint8_t also_writes = 0;
};

constexpr Mos6510Meaning meaning_of(Operation operation) {
  using enum Slot;
  using Op = Operation;
  using Do = Action;
  constexpr std::uint8_t nz = Negative | Zero;
  constexpr std::uint8_t nzc = nz | Carry;
  constexpr std::uint8_t all = nzc | Overflow;
  constexpr std::uint8_t a = 1U << mos6510_register::A;
  constexpr std::uint8_t x = 1U << mos6510_register::X;
  constexpr std::uint8_t sp = 1U << mos6510_register::Sp;
  // clang-format off
  switch (operation) {
    case Op::Lda: return {"lda", Do::Move, Addressed, A, nz};
    case Op::Ldx: return {"ldx", Do::Move, Addressed, X, nz};
    case Op::Ldy: return {"ldy", Do::Move, Addressed, Y, nz};
    case Op::Sta: return {"sta", Do::Move, A, Addressed};
    case Op::Stx: return {"stx", Do::Move, X, Addressed};
    case Op::Sty: return {"sty", Do::Move, Y, Addressed};
    case Op::Tax: return {"tax", Do::Move, A, X, nz};
    case Op::Tay: return {"tay", Do::Move, A, Y, nz};
    case Op::Txa: return {"txa", Do::Move, X, A, nz};
    case Op::Tya: return {"tya", Do::Move, Y, A, nz};
    case Op::Tsx: return {"tsx", Do::Move, Sp, X, nz};
    case Op::Txs: return {"txs", Do::Move, X, Sp};
    case Op::Pha: return {"pha", Do::Move, A, Push};
    case Op::Php: return {"php", Do::Move, Status, Push, 0, all};
    case Op::Pla: return {"pla", Do::Move, Pull, A, nz};
    case Op::Plp: return {"plp", Do::Move, Pull, Status, all};
    case Op::Adc: return {"adc", Do::Add, Addressed, A, all, Carry};
    case Op::Sbc: return {"sbc", Do::Subtract, Addressed, A, all, Carry};
    case Op::And: return {"and", Do::And, Addressed, A, nz};
    case Op::Ora: return {"ora", Do::Or, Addressed, A, nz};
    case Op::Eor: return {"eor", Do::Xor, Addressed, A, nz};
    case Op::Cmp: return {"cmp", Do::Compare, Addressed, A, nzc};
    case Op::Cpx: return {"cpx", Do::Compare, Addressed, X, nzc};
    case Op::Cpy: return {"cpy", Do::Compare, Addressed, Y, nzc};
    case Op::Bit: return {"bit", Do::TestMask, A, Addressed, nz | Overflow};
    case Op::Inc: return {"inc", Do::Add, One, Addressed, nz};
    case Op::Inx: return {"inx", Do::Add, One, X, nz};
    case Op::Iny: return {"iny", Do::Add, One, Y, nz};
    case Op::Dec: return {"dec", Do::Subtract, One, Addressed, nz};
    case Op::Dex: return {"dex", Do::Subtract, One, X, nz};
    case Op::Dey: return {"dey", Do::Subtract, One, Y, nz};
    case Op::Asl: return {"asl", Do::ShiftLeft, One, Addressed, nzc};
    case Op::Lsr: return {"lsr", Do::ShiftRight, One, Addressed, nzc};
    case Op::Rol: return {"rol", Do::RotateLeft, One, Addressed, nzc, Carry};
    case Op::Ror: return {"ror", Do::RotateRight, One, Addressed, nzc, Carry};
    case Op::Clc: return {"clc", Do::SetFlags, None, None, Carry};
    case Op::Sec: return {"sec", Do::SetFlags, None, None, Carry};
    case Op::Clv: return {"clv", Do::SetFlags, None, None, Overflow};
    case Op::Cld: return {"cld", Do::SetFlags};
    case Op::Sed: return {"sed", Do::SetFlags};
    case Op::Cli: return {"cli", Do::SetFlags};
    case Op::Sei: return {"sei", Do::SetFlags};
    case Op::Bcc: return {"bcc", Do::None, None, Addressed, 0, Carry};
    case Op::Bcs: return {"bcs", Do::None, None, Addressed, 0, Carry};
    case Op::Bne: return {"bne", Do::None, None, Addressed, 0, Zero};
    case Op::Beq: return {"beq", Do::None, None, Addressed, 0, Zero};
    case Op::Bpl: return {"bpl", Do::None, None, Addressed, 0, Negative};
    case Op::Bmi: return {"bmi", Do::None, None, Addressed, 0, Negative};
    case Op::Bvc: return {"bvc", Do::None, None, Addressed, 0, Overflow};
    case Op::Bvs: return {"bvs", Do::None, None, Addressed, 0, Overflow};
    case Op::Jmp: return {"jmp", Do::None, None, Addressed};
    case Op::Jsr: return {"jsr", Do::None, None, Addressed, 0, 0, sp, sp};
    case Op::Rts: return {"rts", Do::None, None, None, 0, 0, sp, sp};
    case Op::Rti: return {"rti", Do::None, None, None, all, 0, sp, sp};
    case Op::Brk: return {"brk", Do::None, None, None, 0, 0, sp, sp};
    case Op::Nop: return {"nop", Do::None, Addressed};
    case Op::Lax: return {"lax", Do::Move, Addressed, A, nz, 0, 0, x};
    case Op::Anc: return {"anc", Do::And, Addressed, A, nzc};
    case Op::Sax: return {"sax", Do::Other, A, Addressed, 0, 0, x};
    case Op::Sbx: return {"sbx", Do::Other, Addressed, X, nzc, 0, a};
    case Op::Alr: return {"alr", Do::Other, Addressed, A, nzc};
    case Op::Arr: return {"arr", Do::Other, Addressed, A, all, Carry};
    case Op::Ane: return {"ane", Do::Other, Addressed, A, nz, 0, x};
    case Op::Lxa: return {"lxa", Do::Other, Addressed, A, nz, 0, 0, x};
    case Op::Las: return {"las", Do::Other, Addressed, Sp, nz, 0, 0, a | x};
    case Op::Slo: return {"slo", Do::Other, A, Addressed, nzc, 0, 0, a};
    case Op::Sre: return {"sre", Do::Other, A, Addressed, nzc, 0, 0, a};
    case Op::Rla: return {"rla", Do::Other, A, Addressed, nzc, Carry, 0, a};
    case Op::Rra: return {"rra", Do::Other, A, Addressed, all, Carry, 0, a};
    case Op::Isc: return {"isc", Do::Other, A, Addressed, all, Carry, 0, a};
    case Op::Dcp: return {"dcp", Do::Other, A, Addressed, nzc};
    case Op::Sha: return {"sha", Do::Other, A, Addressed, 0, 0, x};
    case Op::Tas: return {"tas", Do::Other, A, Addressed, 0, 0, x, sp};
    case Op::Shx: return {"shx", Do::Other, X, Addressed};
    case Op::Shy: return {"shy", Do::Other, Y, Addressed};
    case Op::Jam: break;
  }
  // clang-format on
  return {"jam"};
}

Flow flow_of(mos6510::Opcode opcode) {
  switch (opcode.operation) {
    case Operation::Jmp:
      return Flow::Jump;
    case Operation::Jsr:
      return Flow::Call;
    case Operation::Rts:
      return Flow::Return;
    case Operation::Rti:
      return Flow::InterruptReturn;
    case Operation::Brk:
      return Flow::Trap;
    case Operation::Jam:
      return Flow::Stop;
    default:
      return opcode.mode == Mode::Rel ? Flow::Branch : Flow::Next;
  }
}

struct Mos6510Fields {
  std::uint8_t code;
  mos6510::Opcode opcode;
  std::uint16_t value;  // the immediate, the address or the branch's target
};

Mos6510Fields split_mos6510(Address pc, ByteView bytes) {
  const auto byte = [&](std::size_t index) -> std::uint8_t {
    return index < bytes.size() ? bytes[index] : 0;
  };
  const mos6510::Opcode opcode = mos6510::opcodes[byte(0)];
  std::uint16_t value = byte(1);
  if (length_of(opcode.mode) == 3) value |= byte(2) << 8U;
  if (opcode.mode == Mode::Rel) value = pc + 2 + static_cast<std::int8_t>(value);
  return {byte(0), opcode, value};
}

Operand addressed_operand(Mode mode, std::uint16_t value) {
  using enum Mode;
  if (mode == Imp) return {};
  if (mode == Acc) return {.kind = Operand::Kind::Register, .base = mos6510_register::A};
  if (mode == Imm) return {.kind = Operand::Kind::Immediate, .value = value};
  Operand operand{.kind = Operand::Kind::Memory, .value = value};
  if (mode == Zpx || mode == Abx || mode == Izx) operand.index = mos6510_register::X;
  if (mode == Zpy || mode == Aby || mode == Izy) operand.index = mos6510_register::Y;
  operand.through_pointer = mode == Izx || mode == Izy || mode == Ind;
  return operand;
}

Operand operand_in(Slot slot, const Mos6510Fields& fields) {
  using Kind = Operand::Kind;
  static_assert(static_cast<int>(Slot::Status) - 1 == mos6510_register::Status);
  switch (slot) {
    case Slot::None:
      return {};
    case Slot::Addressed:
      return addressed_operand(fields.opcode.mode, fields.value);
    case Slot::One:
      return {.kind = Kind::Immediate, .value = 1};
    case Slot::Push:
      return {.kind = Kind::Memory, .base = mos6510_register::Sp, .base_step = -1};
    case Slot::Pull:
      return {.kind = Kind::Memory, .base = mos6510_register::Sp, .base_step = 1};
    default:
      return {.kind = Kind::Register,
              .base = static_cast<std::uint8_t>(static_cast<int>(slot) - 1)};
  }
}

void note_mos6510_registers(const Operand& operand, bool is_read, bool is_written,
                            Instruction& into) {
  const auto bit = [](std::uint8_t index) {
    return index < mos6510_register::Status ? 1U << index : 0U;
  };
  const bool is_memory = operand.kind == Operand::Kind::Memory;
  into.registers_read |= bit(operand.index);
  if (is_memory || is_read) into.registers_read |= bit(operand.base);
  if (is_memory || is_written) into.registers_written |= bit(operand.base);
}

std::uint16_t branch_condition(std::uint8_t code) {
  std::uint16_t condition = 0;
  for (const unsigned status : {0x00, 0x40, 0x80, 0xc0}) {
    for (unsigned low = 0; low < 4; ++low) {
      if (mos6510::branch_taken(code, status | low))
        condition |= 1U << flags_of(Cpu::Mos6510, status | low);
    }
  }
  return condition;
}

}  // namespace

Instruction decode_mos6510(Address pc, ByteView bytes) {
  const Mos6510Fields fields = split_mos6510(pc, bytes);
  const Mos6510Meaning meaning = meaning_of(fields.opcode.operation);
  Instruction result{.mnemonic = meaning.mnemonic,
                     .length = static_cast<std::uint8_t>(length_of(fields.opcode.mode)),
                     .size = 1,
                     .action = meaning.action,
                     .flow = flow_of(fields.opcode),
                     .source = operand_in(meaning.source, fields),
                     .destination = operand_in(meaning.destination, fields),
                     .flags_read = meaning.flags_read,
                     .flags_written = meaning.flags_written,
                     .registers_read = meaning.also_reads,
                     .registers_written = meaning.also_writes};
  if (result.flow == Flow::Branch) result.condition = branch_condition(fields.code);
  note_mos6510_registers(result.source, true, false, result);
  note_mos6510_registers(result.destination, result.action != Action::Move,
                         result.action != Action::Compare, result);
  return result;
}

std::string disassemble_mos6510(Address pc, ByteView bytes, const AddressNamer& namer) {
  const auto [code, opcode, value] = split_mos6510(pc, bytes);
  const std::string_view mnemonic = meaning_of(opcode.operation).mnemonic;
  if (length_of(opcode.mode) == 1) return std::string(mnemonic);
  if (opcode.mode == Mode::Imm) return fmt::format("{} #${:02x}", mnemonic, value);
  std::string place = namer ? namer(value) : std::string();
  const bool is_wide = length_of(opcode.mode) == 3 || opcode.mode == Mode::Rel;
  if (place.empty()) place = fmt::format("${:0{}x}", value, is_wide ? 4 : 2);
  switch (opcode.mode) {
    case Mode::Zpx:
    case Mode::Abx:
      return fmt::format("{} {},x", mnemonic, place);
    case Mode::Zpy:
    case Mode::Aby:
      return fmt::format("{} {},y", mnemonic, place);
    case Mode::Izx:
      return fmt::format("{} ({},x)", mnemonic, place);
    case Mode::Izy:
      return fmt::format("{} ({}),y", mnemonic, place);
    case Mode::Ind:
      return fmt::format("{} ({})", mnemonic, place);
    default:
      return fmt::format("{} {}", mnemonic, place);
  }
}

}  // namespace latchtrace::isa
