#pragma once

// The 6510's opcode matrix, from which both the decoder and the core are built.

#include <array>
#include <cstdint>

namespace latchtrace::mos6510 {

// clang-format off
enum class Operation : std::uint8_t {
  Adc, And, Asl, Bcc, Bcs, Beq, Bit, Bmi, Bne, Bpl, Brk, Bvc, Bvs, Clc, Cld, Cli, Clv, Cmp, Cpx,
  Cpy, Dec, Dex, Dey, Eor, Inc, Inx, Iny, Jmp, Jsr, Lda, Ldx, Ldy, Lsr, Nop, Ora, Pha, Php, Pla,
  Plp, Rol, Ror, Rti, Rts, Sbc, Sec, Sed, Sei, Sta, Stx, Sty, Tax, Tay, Tsx, Txa, Txs, Tya,
  // Undocumented.
  Alr, Anc, Ane, Arr, Dcp, Isc, Jam, Las, Lax, Lxa, Rla, Rra, Sax, Sbx, Sha, Shx, Shy, Slo, Sre,
  Tas,
};
// clang-format on

enum class Mode : std::uint8_t {
  Imp,  // implied
  Acc,  // the accumulator
  Imm,  // #value
  Rel,  // a branch's displacement
  Zpg,  // zp
  Zpx,  // zp,x
  Zpy,  // zp,y
  Izx,  // (zp,x)
  Izy,  // (zp),y
  Abs,  // address
  Abx,  // address,x
  Aby,  // address,y
  Ind,  // (address)
};

struct Opcode {
  Operation operation;
  Mode mode;
};

constexpr unsigned length_of(Mode mode) {
  if (mode <= Mode::Acc) return 1;
  return mode <= Mode::Izy ? 2 : 3;
}

// Bits of the status register. Break and Unused exist only in its copy on the stack.
enum StatusBit : std::uint8_t {
  CarryBit = 0x01,
  ZeroBit = 0x02,
  InterruptBit = 0x04,
  DecimalBit = 0x08,
  BreakBit = 0x10,
  UnusedBit = 0x20,
  OverflowBit = 0x40,
  NegativeBit = 0x80,
};

// A branch's opcode names its flag in bits 7 and 6, and the value that takes it in bit 5.
constexpr bool branch_taken(std::uint8_t opcode, std::uint8_t status) {
  constexpr std::array<std::uint8_t, 4> flags{NegativeBit, OverflowBit, CarryBit, ZeroBit};
  return ((status & flags[opcode >> 6U]) != 0) == ((opcode & 0x20U) != 0);
}

inline constexpr std::array<Opcode, 256> opcodes = [] {
  using enum Operation;
  using enum Mode;
  // clang-format off
  return std::array<Opcode, 256>{{
    {Brk,Imp}, {Ora,Izx}, {Jam,Imp}, {Slo,Izx}, {Nop,Zpg}, {Ora,Zpg}, {Asl,Zpg}, {Slo,Zpg},  // 00
    {Php,Imp}, {Ora,Imm}, {Asl,Acc}, {Anc,Imm}, {Nop,Abs}, {Ora,Abs}, {Asl,Abs}, {Slo,Abs},  // 08
    {Bpl,Rel}, {Ora,Izy}, {Jam,Imp}, {Slo,Izy}, {Nop,Zpx}, {Ora,Zpx}, {Asl,Zpx}, {Slo,Zpx},  // 10
    {Clc,Imp}, {Ora,Aby}, {Nop,Imp}, {Slo,Aby}, {Nop,Abx}, {Ora,Abx}, {Asl,Abx}, {Slo,Abx},  // 18
    {Jsr,Abs}, {And,Izx}, {Jam,Imp}, {Rla,Izx}, {Bit,Zpg}, {And,Zpg}, {Rol,Zpg}, {Rla,Zpg},  // 20
    {Plp,Imp}, {And,Imm}, {Rol,Acc}, {Anc,Imm}, {Bit,Abs}, {And,Abs}, {Rol,Abs}, {Rla,Abs},  // 28
    {Bmi,Rel}, {And,Izy}, {Jam,Imp}, {Rla,Izy}, {Nop,Zpx}, {And,Zpx}, {Rol,Zpx}, {Rla,Zpx},  // 30
    {Sec,Imp}, {And,Aby}, {Nop,Imp}, {Rla,Aby}, {Nop,Abx}, {And,Abx}, {Rol,Abx}, {Rla,Abx},  // 38
    {Rti,Imp}, {Eor,Izx}, {Jam,Imp}, {Sre,Izx}, {Nop,Zpg}, {Eor,Zpg}, {Lsr,Zpg}, {Sre,Zpg},  // 40
    {Pha,Imp}, {Eor,Imm}, {Lsr,Acc}, {Alr,Imm}, {Jmp,Abs}, {Eor,Abs}, {Lsr,Abs}, {Sre,Abs},  // 48
    {Bvc,Rel}, {Eor,Izy}, {Jam,Imp}, {Sre,Izy}, {Nop,Zpx}, {Eor,Zpx}, {Lsr,Zpx}, {Sre,Zpx},  // 50
    {Cli,Imp}, {Eor,Aby}, {Nop,Imp}, {Sre,Aby}, {Nop,Abx}, {Eor,Abx}, {Lsr,Abx}, {Sre,Abx},  // 58
    {Rts,Imp}, {Adc,Izx}, {Jam,Imp}, {Rra,Izx}, {Nop,Zpg}, {Adc,Zpg}, {Ror,Zpg}, {Rra,Zpg},  // 60
    {Pla,Imp}, {Adc,Imm}, {Ror,Acc}, {Arr,Imm}, {Jmp,Ind}, {Adc,Abs}, {Ror,Abs}, {Rra,Abs},  // 68
    {Bvs,Rel}, {Adc,Izy}, {Jam,Imp}, {Rra,Izy}, {Nop,Zpx}, {Adc,Zpx}, {Ror,Zpx}, {Rra,Zpx},  // 70
    {Sei,Imp}, {Adc,Aby}, {Nop,Imp}, {Rra,Aby}, {Nop,Abx}, {Adc,Abx}, {Ror,Abx}, {Rra,Abx},  // 78
    {Nop,Imm}, {Sta,Izx}, {Nop,Imm}, {Sax,Izx}, {Sty,Zpg}, {Sta,Zpg}, {Stx,Zpg}, {Sax,Zpg},  // 80
    {Dey,Imp}, {Nop,Imm}, {Txa,Imp}, {Ane,Imm}, {Sty,Abs}, {Sta,Abs}, {Stx,Abs}, {Sax,Abs},  // 88
    {Bcc,Rel}, {Sta,Izy}, {Jam,Imp}, {Sha,Izy}, {Sty,Zpx}, {Sta,Zpx}, {Stx,Zpy}, {Sax,Zpy},  // 90
    {Tya,Imp}, {Sta,Aby}, {Txs,Imp}, {Tas,Aby}, {Shy,Abx}, {Sta,Abx}, {Shx,Aby}, {Sha,Aby},  // 98
    {Ldy,Imm}, {Lda,Izx}, {Ldx,Imm}, {Lax,Izx}, {Ldy,Zpg}, {Lda,Zpg}, {Ldx,Zpg}, {Lax,Zpg},  // a0
    {Tay,Imp}, {Lda,Imm}, {Tax,Imp}, {Lxa,Imm}, {Ldy,Abs}, {Lda,Abs}, {Ldx,Abs}, {Lax,Abs},  // a8
    {Bcs,Rel}, {Lda,Izy}, {Jam,Imp}, {Lax,Izy}, {Ldy,Zpx}, {Lda,Zpx}, {Ldx,Zpy}, {Lax,Zpy},  // b0
    {Clv,Imp}, {Lda,Aby}, {Tsx,Imp}, {Las,Aby}, {Ldy,Abx}, {Lda,Abx}, {Ldx,Aby}, {Lax,Aby},  // b8
    {Cpy,Imm}, {Cmp,Izx}, {Nop,Imm}, {Dcp,Izx}, {Cpy,Zpg}, {Cmp,Zpg}, {Dec,Zpg}, {Dcp,Zpg},  // c0
    {Iny,Imp}, {Cmp,Imm}, {Dex,Imp}, {Sbx,Imm}, {Cpy,Abs}, {Cmp,Abs}, {Dec,Abs}, {Dcp,Abs},  // c8
    {Bne,Rel}, {Cmp,Izy}, {Jam,Imp}, {Dcp,Izy}, {Nop,Zpx}, {Cmp,Zpx}, {Dec,Zpx}, {Dcp,Zpx},  // d0
    {Cld,Imp}, {Cmp,Aby}, {Nop,Imp}, {Dcp,Aby}, {Nop,Abx}, {Cmp,Abx}, {Dec,Abx}, {Dcp,Abx},  // d8
    {Cpx,Imm}, {Sbc,Izx}, {Nop,Imm}, {Isc,Izx}, {Cpx,Zpg}, {Sbc,Zpg}, {Inc,Zpg}, {Isc,Zpg},  // e0
    {Inx,Imp}, {Sbc,Imm}, {Nop,Imp}, {Sbc,Imm}, {Cpx,Abs}, {Sbc,Abs}, {Inc,Abs}, {Isc,Abs},  // e8
    {Beq,Rel}, {Sbc,Izy}, {Jam,Imp}, {Isc,Izy}, {Nop,Zpx}, {Sbc,Zpx}, {Inc,Zpx}, {Isc,Zpx},  // f0
    {Sed,Imp}, {Sbc,Aby}, {Nop,Imp}, {Isc,Aby}, {Nop,Abx}, {Sbc,Abx}, {Inc,Abx}, {Isc,Abx},  // f8
  }};
  // clang-format on
}();

}  // namespace latchtrace::mos6510
