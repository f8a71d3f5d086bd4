#include "isa/m68000_opcode.hpp"

#include <optional>

#include "base/basics.hpp"

namespace latchtrace::m68000 {
namespace {

using ModeSet = std::uint16_t;

constexpr ModeSet only(Mode mode) { return 1U << static_cast<unsigned>(mode); }

// The classes of addressing modes, as Motorola's manual names them.
constexpr ModeSet all = 0xfff;
constexpr ModeSet data = all & ~only(Mode::AddressRegister);
constexpr ModeSet alterable = only(Mode::PcDisplacement) - 1;
constexpr ModeSet data_alterable = data & alterable;
constexpr ModeSet memory_alterable = data_alterable & ~only(Mode::DataRegister);
constexpr ModeSet control = data & ~(only(Mode::DataRegister) | only(Mode::PostIncrement) |
                                     only(Mode::PreDecrement) | only(Mode::Immediate));

// Where an operand is encoded. "High" is bits 11 to 9, and "low" bits 2 to 0.
struct Slot {
  enum class Kind : std::uint8_t { Fixed, Low, High, LowAddress, HighAddress, Count, Byte, Nibble };
  Kind kind = Kind::Fixed;
  Mode mode = Mode::None;
  ModeSet allowed = 0;
};

constexpr Slot low(Mode mode) { return {Slot::Kind::Low, mode}; }
constexpr Slot high(Mode mode) { return {Slot::Kind::High, mode}; }
constexpr Slot fixed(Mode mode) { return {Slot::Kind::Fixed, mode}; }
constexpr Slot ea(ModeSet allowed) { return {Slot::Kind::LowAddress, Mode::None, allowed}; }

constexpr Slot none = fixed(Mode::None);
constexpr Slot immediate = fixed(Mode::Immediate);
constexpr Slot list = fixed(Mode::RegisterList);
constexpr Slot dx = high(Mode::DataRegister);
constexpr Slot dy = low(Mode::DataRegister);
constexpr Slot ax = high(Mode::AddressRegister);
constexpr Slot ay = low(Mode::AddressRegister);
constexpr Slot down_x = high(Mode::PreDecrement);
constexpr Slot down_y = low(Mode::PreDecrement);
constexpr Slot count{Slot::Kind::Count, Mode::Quick};
constexpr Slot short_branch{Slot::Kind::Byte, Mode::ShortBranch};
constexpr Slot long_branch = fixed(Mode::LongBranch);
constexpr Slot move_target{Slot::Kind::HighAddress, Mode::None, data_alterable};

enum class Sizing : std::uint8_t {
  Unsized,
  // The size is not written after the mnemonic.
  OnlyByte,
  OnlyWord,
  OnlyLong,
  LongIfRegister,  // and a byte in memory
  // It is.
  Word,
  Bits76,
  Bit6,
  Bit8,
  Bits1312,
};

struct Form {
  // `pattern` gives the opcode's bits from the top; any letter stands for either value.
  constexpr Form(std::string_view pattern, std::string_view name, Operation what,
                 Sizing how = Sizing::Unsized, Slot from = none, Slot to = none)
      : mnemonic(name), operation(what), sizing(how), source(from), destination(to) {
    for (const char bit : pattern) {
      if (bit == ' ') continue;
      mask = (mask << 1U) | (bit == '0' || bit == '1' ? 1U : 0U);
      match = (match << 1U) | (bit == '1' ? 1U : 0U);
    }
  }

  std::uint16_t mask = 0;
  std::uint16_t match = 0;
  std::string_view mnemonic;
  Operation operation;
  Sizing sizing;
  Slot source;
  Slot destination;
};

using enum Operation;
using enum Sizing;

// The first form whose bits, size and modes all fit is the one.
constexpr Form forms[] = {
    {"0000 0000 0011 1100", "ori", OrStatus, OnlyByte, immediate, fixed(Mode::Ccr)},
    {"0000 0000 0111 1100", "ori", OrStatus, OnlyWord, immediate, fixed(Mode::Sr)},
    {"0000 0010 0011 1100", "andi", AndStatus, OnlyByte, immediate, fixed(Mode::Ccr)},
    {"0000 0010 0111 1100", "andi", AndStatus, OnlyWord, immediate, fixed(Mode::Sr)},
    {"0000 1010 0011 1100", "eori", EorStatus, OnlyByte, immediate, fixed(Mode::Ccr)},
    {"0000 1010 0111 1100", "eori", EorStatus, OnlyWord, immediate, fixed(Mode::Sr)},
    {"0000 0000 ss eeeeee", "ori", Or, Bits76, immediate, ea(data_alterable)},
    {"0000 0010 ss eeeeee", "andi", And, Bits76, immediate, ea(data_alterable)},
    {"0000 0100 ss eeeeee", "subi", Sub, Bits76, immediate, ea(data_alterable)},
    {"0000 0110 ss eeeeee", "addi", Add, Bits76, immediate, ea(data_alterable)},
    {"0000 1010 ss eeeeee", "eori", Eor, Bits76, immediate, ea(data_alterable)},
    {"0000 1100 ss eeeeee", "cmpi", Cmp, Bits76, immediate, ea(data_alterable)},
    {"0000 1000 00 eeeeee", "btst", Btst, LongIfRegister, immediate,
     ea(data & ~only(Mode::Immediate))},
    {"0000 1000 01 eeeeee", "bchg", Bchg, LongIfRegister, immediate, ea(data_alterable)},
    {"0000 1000 10 eeeeee", "bclr", Bclr, LongIfRegister, immediate, ea(data_alterable)},
    {"0000 1000 11 eeeeee", "bset", Bset, LongIfRegister, immediate, ea(data_alterable)},
    {"0000 xxx1 00 eeeeee", "btst", Btst, LongIfRegister, dx, ea(data)},
    {"0000 xxx1 01 eeeeee", "bchg", Bchg, LongIfRegister, dx, ea(data_alterable)},
    {"0000 xxx1 10 eeeeee", "bclr", Bclr, LongIfRegister, dx, ea(data_alterable)},
    {"0000 xxx1 11 eeeeee", "bset", Bset, LongIfRegister, dx, ea(data_alterable)},
    {"0000 xxx1 0s 001yyy", "movep", MovePeripheral, Bit6, low(Mode::Displacement), dx},
    {"0000 xxx1 1s 001yyy", "movep", MovePeripheral, Bit6, dx, low(Mode::Displacement)},

    {"00ss xxx001 eeeeee", "movea", MoveAddress, Bits1312, ea(all), ax},
    {"00ss eeeeee eeeeee", "move", Move, Bits1312, ea(all), move_target},

    {"0100 0000 11 eeeeee", "move", MoveFromStatus, Word, fixed(Mode::Sr), ea(data_alterable)},
    {"0100 0100 11 eeeeee", "move", MoveToStatus, Word, ea(data), fixed(Mode::Ccr)},
    {"0100 0110 11 eeeeee", "move", MoveToStatus, Word, ea(data), fixed(Mode::Sr)},
    {"0100 0000 ss eeeeee", "negx", Negx, Bits76, none, ea(data_alterable)},
    {"0100 0010 ss eeeeee", "clr", Clr, Bits76, none, ea(data_alterable)},
    {"0100 0100 ss eeeeee", "neg", Neg, Bits76, none, ea(data_alterable)},
    {"0100 0110 ss eeeeee", "not", Not, Bits76, none, ea(data_alterable)},
    {"0100 1010 ss eeeeee", "tst", Tst, Bits76, none, ea(data_alterable)},
    {"0100 1010 11 eeeeee", "tas", Tas, OnlyByte, none, ea(data_alterable)},
    {"0100 1000 00 eeeeee", "nbcd", Nbcd, OnlyByte, none, ea(data_alterable)},
    {"0100 1000 01 000yyy", "swap", Swap, OnlyLong, none, dy},
    {"0100 1000 01 eeeeee", "pea", Pea, OnlyLong, ea(control), none},
    {"0100 1000 1s 000yyy", "ext", Ext, Bit6, none, dy},
    {"0100 1000 1s eeeeee", "movem", MoveMultiple, Bit6, list,
     ea((control & alterable) | only(Mode::PreDecrement))},
    {"0100 1100 1s eeeeee", "movem", MoveMultiple, Bit6, ea(control | only(Mode::PostIncrement)),
     list},
    {"0100 1110 0100 nnnn", "trap", Trap, Unsized, {Slot::Kind::Nibble, Mode::Quick}},
    {"0100 1110 0101 0yyy", "link", Link, OnlyWord, ay, immediate},
    {"0100 1110 0101 1yyy", "unlk", Unlk, OnlyLong, none, ay},
    {"0100 1110 0110 0yyy", "move", MoveUsp, OnlyLong, ay, fixed(Mode::Usp)},
    {"0100 1110 0110 1yyy", "move", MoveUsp, OnlyLong, fixed(Mode::Usp), ay},
    {"0100 1110 0111 0000", "reset", Reset},
    {"0100 1110 0111 0001", "nop", Nop},
    {"0100 1110 0111 0010", "stop", Stop, OnlyWord, immediate},
    {"0100 1110 0111 0011", "rte", Rte},
    {"0100 1110 0111 0101", "rts", Rts},
    {"0100 1110 0111 0110", "trapv", Trapv},
    {"0100 1110 0111 0111", "rtr", Rtr},
    {"0100 1110 10 eeeeee", "jsr", Jsr, Unsized, none, ea(control)},
    {"0100 1110 11 eeeeee", "jmp", Jmp, Unsized, none, ea(control)},
    {"0100 xxx1 10 eeeeee", "chk", Chk, Word, ea(data), dx},
    {"0100 xxx1 11 eeeeee", "lea", Lea, OnlyLong, ea(control), ax},
    {"0100 1010 1111 1100", "illegal", Illegal},

    {"0101 cccc 11 001yyy", "db", Dbcc, OnlyWord, dy, long_branch},
    {"0101 cccc 11 eeeeee", "s", Scc, OnlyByte, none, ea(data_alterable)},
    {"0101 nnn0 ss 001yyy", "addq", AddAddress, Bits76, count, ay},
    {"0101 nnn1 ss 001yyy", "subq", SubAddress, Bits76, count, ay},
    {"0101 nnn0 ss eeeeee", "addq", Add, Bits76, count, ea(data_alterable)},
    {"0101 nnn1 ss eeeeee", "subq", Sub, Bits76, count, ea(data_alterable)},

    {"0110 0000 0000 0000", "bra", Bra, Unsized, none, long_branch},
    {"0110 0000 nnnn nnnn", "bra", Bra, Unsized, none, short_branch},
    {"0110 0001 0000 0000", "bsr", Bsr, Unsized, none, long_branch},
    {"0110 0001 nnnn nnnn", "bsr", Bsr, Unsized, none, short_branch},
    {"0110 cccc 0000 0000", "b", Bcc, Unsized, none, long_branch},
    {"0110 cccc nnnn nnnn", "b", Bcc, Unsized, none, short_branch},
    {"0111 xxx0 nnnn nnnn", "moveq", Move, OnlyLong, {Slot::Kind::Byte, Mode::Quick}, dx},

    {"1000 xxx0 11 eeeeee", "divu", Divu, Word, ea(data), dx},
    {"1000 xxx1 11 eeeeee", "divs", Divs, Word, ea(data), dx},
    {"1000 xxx1 00 000yyy", "sbcd", Sbcd, OnlyByte, dy, dx},
    {"1000 xxx1 00 001yyy", "sbcd", Sbcd, OnlyByte, down_y, down_x},
    {"1000 xxx0 ss eeeeee", "or", Or, Bits76, ea(data), dx},
    {"1000 xxx1 ss eeeeee", "or", Or, Bits76, dx, ea(memory_alterable)},

    {"1001 xxxs 11 eeeeee", "suba", SubAddress, Bit8, ea(all), ax},
    {"1001 xxx1 ss 000yyy", "subx", Subx, Bits76, dy, dx},
    {"1001 xxx1 ss 001yyy", "subx", Subx, Bits76, down_y, down_x},
    {"1001 xxx0 ss eeeeee", "sub", Sub, Bits76, ea(all), dx},
    {"1001 xxx1 ss eeeeee", "sub", Sub, Bits76, dx, ea(memory_alterable)},

    {"1011 xxxs 11 eeeeee", "cmpa", CmpAddress, Bit8, ea(all), ax},
    {"1011 xxx1 ss 001yyy", "cmpm", CmpMemory, Bits76, low(Mode::PostIncrement),
     high(Mode::PostIncrement)},
    {"1011 xxx0 ss eeeeee", "cmp", Cmp, Bits76, ea(all), dx},
    {"1011 xxx1 ss eeeeee", "eor", Eor, Bits76, dx, ea(data_alterable)},

    {"1100 xxx0 11 eeeeee", "mulu", Mulu, Word, ea(data), dx},
    {"1100 xxx1 11 eeeeee", "muls", Muls, Word, ea(data), dx},
    {"1100 xxx1 00 000yyy", "abcd", Abcd, OnlyByte, dy, dx},
    {"1100 xxx1 00 001yyy", "abcd", Abcd, OnlyByte, down_y, down_x},
    {"1100 xxx1 01 000yyy", "exg", Exg, OnlyLong, dx, dy},
    {"1100 xxx1 01 001yyy", "exg", Exg, OnlyLong, ax, ay},
    {"1100 xxx1 10 001yyy", "exg", Exg, OnlyLong, dx, ay},
    {"1100 xxx0 ss eeeeee", "and", And, Bits76, ea(data), dx},
    {"1100 xxx1 ss eeeeee", "and", And, Bits76, dx, ea(memory_alterable)},

    {"1101 xxxs 11 eeeeee", "adda", AddAddress, Bit8, ea(all), ax},
    {"1101 xxx1 ss 000yyy", "addx", Addx, Bits76, dy, dx},
    {"1101 xxx1 ss 001yyy", "addx", Addx, Bits76, down_y, down_x},
    {"1101 xxx0 ss eeeeee", "add", Add, Bits76, ea(all), dx},
    {"1101 xxx1 ss eeeeee", "add", Add, Bits76, dx, ea(memory_alterable)},

    {"1110 0000 11 eeeeee", "asr", Asr, Word, none, ea(memory_alterable)},
    {"1110 0001 11 eeeeee", "asl", Asl, Word, none, ea(memory_alterable)},
    {"1110 0010 11 eeeeee", "lsr", Lsr, Word, none, ea(memory_alterable)},
    {"1110 0011 11 eeeeee", "lsl", Lsl, Word, none, ea(memory_alterable)},
    {"1110 0100 11 eeeeee", "roxr", Roxr, Word, none, ea(memory_alterable)},
    {"1110 0101 11 eeeeee", "roxl", Roxl, Word, none, ea(memory_alterable)},
    {"1110 0110 11 eeeeee", "ror", Ror, Word, none, ea(memory_alterable)},
    {"1110 0111 11 eeeeee", "rol", Rol, Word, none, ea(memory_alterable)},
    {"1110 nnn0 ss 000yyy", "asr", Asr, Bits76, count, dy},
    {"1110 nnn1 ss 000yyy", "asl", Asl, Bits76, count, dy},
    {"1110 nnn0 ss 001yyy", "lsr", Lsr, Bits76, count, dy},
    {"1110 nnn1 ss 001yyy", "lsl", Lsl, Bits76, count, dy},
    {"1110 nnn0 ss 010yyy", "roxr", Roxr, Bits76, count, dy},
    {"1110 nnn1 ss 010yyy", "roxl", Roxl, Bits76, count, dy},
    {"1110 nnn0 ss 011yyy", "ror", Ror, Bits76, count, dy},
    {"1110 nnn1 ss 011yyy", "rol", Rol, Bits76, count, dy},
    {"1110 xxx0 ss 100yyy", "asr", Asr, Bits76, dx, dy},
    {"1110 xxx1 ss 100yyy", "asl", Asl, Bits76, dx, dy},
    {"1110 xxx0 ss 101yyy", "lsr", Lsr, Bits76, dx, dy},
    {"1110 xxx1 ss 101yyy", "lsl", Lsl, Bits76, dx, dy},
    {"1110 xxx0 ss 110yyy", "roxr", Roxr, Bits76, dx, dy},
    {"1110 xxx1 ss 110yyy", "roxl", Roxl, Bits76, dx, dy},
    {"1110 xxx0 ss 111yyy", "ror", Ror, Bits76, dx, dy},
    {"1110 xxx1 ss 111yyy", "rol", Rol, Bits76, dx, dy},

    {"1010 nnnn nnnn nnnn", "dc", LineA},
    {"1111 nnnn nnnn nnnn", "dc", LineF},
};

struct Condition {
  std::string_view branch, loop, set;
  std::uint16_t holds;
};

// The combinations of NZVC in which each flag is set.
constexpr std::uint16_t if_c = 0xaaaa, if_v = 0xcccc, if_z = 0xf0f0, if_n = 0xff00, always = 0xffff;

constexpr Condition conditions[] = {
    {"bra", "dbt", "st", always},
    {"bsr", "dbra", "sf", 0},
    {"bhi", "dbhi", "shi", always ^ (if_c | if_z)},
    {"bls", "dbls", "sls", if_c | if_z},
    {"bhs", "dbhs", "shs", always ^ if_c},
    {"blo", "dblo", "slo", if_c},
    {"bne", "dbne", "sne", always ^ if_z},
    {"beq", "dbeq", "seq", if_z},
    {"bvc", "dbvc", "svc", always ^ if_v},
    {"bvs", "dbvs", "svs", if_v},
    {"bpl", "dbpl", "spl", always ^ if_n},
    {"bmi", "dbmi", "smi", if_n},
    {"bge", "dbge", "sge", always ^ if_n ^ if_v},
    {"blt", "dblt", "slt", if_n ^ if_v},
    {"bgt", "dbgt", "sgt", always ^ (if_z | (if_n ^ if_v))},
    {"ble", "dble", "sle", if_z | (if_n ^ if_v)},
};

Field register_field(Mode mode, unsigned number) {
  const unsigned first = mode == Mode::DataRegister ? m68000_register::D0 : m68000_register::A0;
  return {mode, static_cast<std::uint8_t>(first + number)};
}

std::optional<Field> address_field(unsigned mode, unsigned number, ModeSet allowed) {
  constexpr unsigned without_register = 7;
  if (mode == without_register) mode += number;
  if (((allowed >> mode) & 1U) == 0) return std::nullopt;
  return register_field(static_cast<Mode>(mode), number);
}

std::optional<Field> field_of(Slot slot, std::uint16_t word) {
  const auto octal_digit = [word](unsigned place) { return (word >> (3 * place)) & 7U; };
  const auto number = [slot](std::uint8_t value) { return Field{slot.mode, value}; };
  switch (slot.kind) {
    case Slot::Kind::Low:
      return register_field(slot.mode, octal_digit(0));
    case Slot::Kind::High:
      return register_field(slot.mode, octal_digit(3));
    case Slot::Kind::LowAddress:
      return address_field(octal_digit(1), octal_digit(0), slot.allowed);
    case Slot::Kind::HighAddress:
      return address_field(octal_digit(2), octal_digit(3), slot.allowed);
    case Slot::Kind::Count:
      return number(octal_digit(3) == 0 ? 8 : octal_digit(3));
    case Slot::Kind::Byte:
      return number(word);
    case Slot::Kind::Nibble:
      return number(word & 15U);
    case Slot::Kind::Fixed:
      break;
  }
  return number(0);
}

std::optional<std::uint8_t> size_of(Sizing sizing, std::uint16_t word, Field destination) {
  constexpr std::optional<std::uint8_t> usual[] = {1, 2, 4, {}};
  constexpr std::optional<std::uint8_t> of_move[] = {{}, 1, 4, 2};
  switch (sizing) {
    case OnlyByte:
      return 1;
    case OnlyWord:
    case Word:
      return 2;
    case OnlyLong:
      return 4;
    case LongIfRegister:
      return destination.is_register() ? 4 : 1;
    case Bits76:
      return usual[(word >> 6U) & 3U];
    case Bit6:
      return 2U << ((word >> 6U) & 1U);
    case Bit8:
      return 2U << ((word >> 8U) & 1U);
    case Bits1312:
      return of_move[(word >> 12U) & 3U];
    case Unsized:
      break;
  }
  return 0;
}

void add_condition(NamedOpcode& opcode, const Condition& condition) {
  switch (opcode.operation) {
    case Bcc:
      opcode.mnemonic = condition.branch;
      break;
    case Dbcc:
      opcode.mnemonic = condition.loop;
      break;
    case Scc:
      opcode.mnemonic = condition.set;
      break;
    default:
      return;
  }
  // A loop branches while its condition is false.
  opcode.condition = opcode.operation == Dbcc ? always ^ condition.holds : condition.holds;
}

std::optional<NamedOpcode> decode_as(const Form& form, std::uint16_t word) {
  const auto source = field_of(form.source, word);
  const auto destination = field_of(form.destination, word);
  if (!source || !destination) return std::nullopt;
  const auto size = size_of(form.sizing, word, *destination);
  if (!size) return std::nullopt;
  const bool has_address_register =
      source->mode == Mode::AddressRegister || destination->mode == Mode::AddressRegister;
  if (size == 1 && has_address_register) return std::nullopt;
  NamedOpcode opcode{
      {form.operation, *size, *source, *destination}, form.mnemonic, form.sizing >= Word};
  add_condition(opcode, conditions[(word >> 8U) & 15U]);
  return opcode;
}

}  // namespace

NamedOpcode decode_opcode(std::uint16_t word) {
  for (const Form& form : forms) {
    if ((word & form.mask) != form.match) continue;
    if (const auto opcode = decode_as(form, word)) return *opcode;
  }
  return {{}, "dc"};
}

}  // namespace latchtrace::m68000
