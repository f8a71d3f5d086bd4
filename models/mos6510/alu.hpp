#pragma once

// What the 6510's operations do to its registers, apart from all bus timing.

#include <cstdint>

#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::mos6510 {

struct Alu {
  std::uint8_t a = 0;
  std::uint8_t x = 0;
  std::uint8_t y = 0;
  std::uint8_t sp = 0xff;
  std::uint8_t status = UnusedBit;

  [[nodiscard]] bool has(StatusBit bit) const { return (status & bit) != 0; }
  void set(StatusBit bit, bool on) { status = (status & ~bit) | (on ? bit : 0); }
  void set_status(std::uint8_t value) { status = (value & ~BreakBit) | UnusedBit; }

  std::uint8_t tested(std::uint8_t value) {
    status =
        (status & ~(NegativeBit | ZeroBit)) | (value & NegativeBit) | (value == 0 ? ZeroBit : 0);
    return value;
  }

  std::uint8_t compare(std::uint8_t left, std::uint8_t right) {
    set(CarryBit, left >= right);
    return tested(left - right);
  }

  std::uint8_t shift_left(std::uint8_t value, bool low_bit) {
    set(CarryBit, (value & 0x80U) != 0);
    return tested((value << 1U) | (low_bit ? 1U : 0U));
  }

  std::uint8_t shift_right(std::uint8_t value, bool high_bit) {
    set(CarryBit, (value & 1U) != 0);
    return tested((value >> 1U) | (high_bit ? 0x80U : 0U));
  }

  void add_binary(std::uint8_t value) {
    const unsigned sum = a + value + (status & CarryBit);
    set(CarryBit, sum > 0xff);
    set(OverflowBit, ((a ^ sum) & (value ^ sum) & 0x80U) != 0);
    a = tested(sum);
  }

  void add_decimal(std::uint8_t value);
  void subtract_decimal(std::uint8_t value);
  void and_rotate_right(std::uint8_t value);

  // An operation that takes `value` from the instruction or from memory.
  template <Operation Op>
  void consume(std::uint8_t value) {
    using enum Operation;
    switch (Op) {
      case Lda:
        a = tested(value);
        break;
      case Ldx:
        x = tested(value);
        break;
      case Ldy:
        y = tested(value);
        break;
      case Lax:
        a = x = tested(value);
        break;
      case Las:
        a = x = sp = tested(value & sp);
        break;
      case Ora:
      case Slo:
        a = tested(a | value);
        break;
      case And:
      case Rla:
        a = tested(a & value);
        break;
      case Eor:
      case Sre:
        a = tested(a ^ value);
        break;
      case Adc:
      case Rra:
        has(DecimalBit) ? add_decimal(value) : add_binary(value);
        break;
      case Sbc:
      case Isc:
        has(DecimalBit) ? subtract_decimal(value) : add_binary(~value);
        break;
      case Cmp:
      case Dcp:
        compare(a, value);
        break;
      case Cpx:
        compare(x, value);
        break;
      case Cpy:
        compare(y, value);
        break;
      case Sbx:
        x = compare(a & x, value);
        break;
      case Alr:
        a = shift_right(a & value, false);
        break;
      case Arr:
        and_rotate_right(value);
        break;
      case Anc:
        a = tested(a & value);
        set(CarryBit, has(NegativeBit));
        break;
      case Bit:
        status = (status & ~(NegativeBit | OverflowBit)) | (value & (NegativeBit | OverflowBit));
        set(ZeroBit, (a & value) == 0);
        break;
      default:
        break;
    }
  }

  // A read-modify-write. The undocumented ones go on to consume their result.
  template <Operation Op>
  std::uint8_t modify(std::uint8_t value) {
    using enum Operation;
    switch (Op) {
      case Asl:
      case Slo:
        value = shift_left(value, false);
        break;
      case Rol:
      case Rla:
        value = shift_left(value, has(CarryBit));
        break;
      case Lsr:
      case Sre:
        value = shift_right(value, false);
        break;
      case Ror:
      case Rra:
        value = shift_right(value, has(CarryBit));
        break;
      case Inc:
      case Isc:
        value = tested(value + 1);
        break;
      default:
        value = tested(value - 1);
        break;
    }
    consume<Op>(value);
    return value;
  }

  // What a store puts on the bus.
  template <Operation Op>
  [[nodiscard]] std::uint8_t stored() const {
    using enum Operation;
    switch (Op) {
      case Sta:
        return a;
      case Stx:
      case Shx:
        return x;
      case Sty:
      case Shy:
        return y;
      default:
        return a & x;
    }
  }

  // An operation on registers alone.
  template <Operation Op>
  void imply() {
    using enum Operation;
    switch (Op) {
      case Tax:
        x = tested(a);
        break;
      case Tay:
        y = tested(a);
        break;
      case Txa:
        a = tested(x);
        break;
      case Tya:
        a = tested(y);
        break;
      case Tsx:
        x = tested(sp);
        break;
      case Txs:
        sp = x;
        break;
      case Inx:
        x = tested(x + 1);
        break;
      case Iny:
        y = tested(y + 1);
        break;
      case Dex:
        x = tested(x - 1);
        break;
      case Dey:
        y = tested(y - 1);
        break;
      case Clc:
      case Sec:
        set(CarryBit, Op == Sec);
        break;
      case Cld:
      case Sed:
        set(DecimalBit, Op == Sed);
        break;
      case Clv:
        set(OverflowBit, false);
        break;
      default:
        break;
    }
  }
};

}  // namespace latchtrace::mos6510
