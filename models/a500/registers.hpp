#pragma once

#include <cstdint>

#include "base/basics.hpp"

namespace latchtrace::a500 {

// A custom chip register, by its offset from $DFF000.
using Register = std::uint16_t;

constexpr Register register_at(Address address) { return address & 0x1feU; }

// The names are those of the Hardware Reference Manual.
namespace reg {
// clang-format off
enum : Register {
  DMACONR = 0x002, VPOSR = 0x004, VHPOSR = 0x006, JOY0DAT = 0x00a, JOY1DAT = 0x00c, CLXDAT = 0x00e,
  ADKCONR = 0x010, POT0DAT = 0x012, POT1DAT = 0x014, POTGOR = 0x016, SERDATR = 0x018,
  DSKBYTR = 0x01a, INTENAR = 0x01c, INTREQR = 0x01e,
  DSKPTH = 0x020, DSKPTL = 0x022, DSKLEN = 0x024, VPOSW = 0x02a, VHPOSW = 0x02c, COPCON = 0x02e,
  SERDAT = 0x030, SERPER = 0x032, POTGO = 0x034, JOYTEST = 0x036,
  BLTCON0 = 0x040, BLTCON1 = 0x042, BLTAFWM = 0x044, BLTALWM = 0x046, BLTCPTH = 0x048,
  BLTDPTL = 0x056, BLTSIZE = 0x058, BLTCMOD = 0x060, BLTDMOD = 0x066, BLTCDAT = 0x070,
  BLTBDAT = 0x072, BLTADAT = 0x074, DSKSYNC = 0x07e,
  COP1LCH = 0x080, COP2LCL = 0x086, COPJMP1 = 0x088, COPJMP2 = 0x08a,
  DIWSTRT = 0x08e, DIWSTOP = 0x090, DDFSTRT = 0x092, DDFSTOP = 0x094, DMACON = 0x096,
  CLXCON = 0x098, INTENA = 0x09a, INTREQ = 0x09c, ADKCON = 0x09e,
  AUD0LCH = 0x0a0, AUD3DAT = 0x0da, BPL1PTH = 0x0e0, BPL6PTL = 0x0f6,
  BPLCON0 = 0x100, BPLCON1 = 0x102, BPLCON2 = 0x104, BPL1MOD = 0x108, BPL2MOD = 0x10a,
  BPL1DAT = 0x110, BPL6DAT = 0x11a, SPR0PTH = 0x120, SPR7PTL = 0x13e, SPR0POS = 0x140,
  SPR7DATB = 0x17e, COLOR00 = 0x180, COLOR31 = 0x1be, NoOp = 0x1fe, End = 0x200,
};
// clang-format on
}  // namespace reg

namespace dmacon {
enum : std::uint16_t {
  Audio = 0x000f,
  Disk = 0x0010,
  Sprites = 0x0020,
  Blitter = 0x0040,
  Copper = 0x0080,
  Bitplanes = 0x0100,
  Master = 0x0200,
  BlitterPriority = 0x0400,
  Writable = 0x07ff,
  BlitterZero = 0x2000,
  BlitterBusy = 0x4000,
};
}

namespace interrupt {
enum : std::uint16_t {
  SerialEmpty = 0x0001,
  DiskBlock = 0x0002,
  Ports = 0x0008,
  VerticalBlank = 0x0020,
  Blitter = 0x0040,
  Audio0 = 0x0080,
  SerialFull = 0x0800,
  DiskSync = 0x1000,
  External = 0x2000,
  Master = 0x4000,
};
}

namespace bplcon0 {
enum : std::uint16_t {
  ExternalSync = 0x0002,
  Interlace = 0x0004,
  DualPlayfield = 0x0400,
  HoldAndModify = 0x0800,
  Hires = 0x8000,
};
constexpr int planes(std::uint16_t value) { return (value >> 12U) & 7; }
}  // namespace bplcon0

inline constexpr int plane_count = 6;
inline constexpr int sprite_count = 8;

// A sprite's four registers, in the order of their addresses.
enum class SpriteWord : std::uint8_t { Position, Control, DataA, DataB };

// In DMACON, INTENA, INTREQ and ADKCON, the top bit of a write says what becomes of the others.
inline constexpr std::uint16_t set_bits = 0x8000;
constexpr std::uint16_t set_or_clear(std::uint16_t old, std::uint16_t written) {
  return ((written & set_bits) != 0 ? old | written : old & ~written) & ~set_bits;
}

// A pointer is two registers, the high word first.
constexpr void write_pointer(Address& pointer, Register half, std::uint16_t value) {
  pointer = half % 4 == 0 ? (Address{value} << 16U) | (pointer & 0xffffU)
                          : (pointer & 0xffff0000U) | (value & 0xfffeU);
}

constexpr std::int32_t modulo_of(std::uint16_t value) {
  return static_cast<std::int16_t>(value & 0xfffeU);
}

}  // namespace latchtrace::a500
